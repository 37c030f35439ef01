"""The classifiers that `run` knows by name."""

from pathlib import Path

import pandas as pd

from taxbench.classifiers.recipe import find_recipe, known_classifiers
from taxbench.classifiers.runner.prepared import default_options, list_options


def recipes() -> pd.DataFrame:
    """A row for each built-in classifier and shipped recipe, with its options and its file."""
    rows = [
        {
            "classifier": recipe.name,
            "alphabets": ", ".join(each for each in ("nt", "aa") if getattr(recipe, each)),
            "threshold": recipe.threshold,
            "options": list_options(default_options(recipe)).replace("=None", ""),
            "file": None if recipe.built_in else str(Path(recipe.folder, f"{recipe.name}.toml")),
        }
        for recipe in map(find_recipe, known_classifiers())
    ]
    return pd.DataFrame(rows)
