"""The process in which a user's function is loaded and called. Its time and memory are the classifier's."""

import argparse
import importlib.util
import inspect
import json
import pickle
import sys
from ast import literal_eval
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

OURS = ("taxbench", "__main__")
FORMS = "Write classify(references, queries), or train(references) that returns a function of the queries."


def main() -> None:
    given = _arguments()
    function, sources = _load(given.file, given.name)
    if given.describe:
        given.describe.write_text(json.dumps(_describe(function, sources), default=str), "utf-8")
        return
    options = _options(function, given)
    if not given.model:
        calls = function(_references(*given.reference), _sequences(given.queries[0]), **options)
    elif given.reference:
        _keep_model(function(_references(*given.reference), **options), given.model / "model.pickle")
        return
    else:
        calls = pickle.loads((given.model / "model.pickle").read_bytes())(_sequences(given.queries[0]))
    _write_calls(calls, given.queries[1])


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("file", type=Path)
    parser.add_argument("name")
    parser.add_argument("--option", action="append", default=[])
    for name, kind in {"describe": Path, "model": Path, "code": str, "ranks": str, "threads": int}.items():
        parser.add_argument(f"--{name}", type=kind)
    for name in ("reference", "queries"):
        parser.add_argument(f"--{name}", type=Path, nargs=2)
    return parser.parse_args()


def _load(file: Path, name: str) -> tuple[Callable, list[str]]:
    """The function, and the files of its own code."""
    if file.suffix == ".pickle":
        places = json.loads(file.with_name("places.json").read_text("utf-8"))
        sys.path[:] = places["path"]
        return pickle.loads(file.read_bytes()), _modules_beside(places["source"])
    sys.path.insert(0, str(file.parent))
    known_as = file.stem if file.stem not in sys.modules else f"{file.stem}_"
    spec = importlib.util.spec_from_file_location(known_as, file)
    assert spec and spec.loader
    sys.modules[known_as] = module = importlib.util.module_from_spec(spec)
    # Not from cached bytecode, which misses an edit that keeps the size within one second.
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    if not callable(function := getattr(module, name, None)):
        sys.exit(f'{file.name} has no function "{name}". Name it as in {file.name}:NAME.')
    return function, _modules_beside(str(file))


def _modules_beside(source: str | None) -> list[str]:
    """The loaded files in the source's folder or below it, but for installed packages."""
    if not source:
        return []
    folder = Path(source).parent
    modules = [each for name, each in sys.modules.items() if name.partition(".")[0] not in OURS]
    files = (Path(getattr(each, "__dict__", {}).get("__file__") or "") for each in modules)
    own = (file for file in files if file.is_relative_to(folder) and file.is_file())
    pythons = [each for each in map(Path, (sys.prefix, sys.base_prefix)) if each.is_relative_to(folder)]
    return [str(file) for file in own if not any(map(file.is_relative_to, pythons))]


def _describe(function: Callable, sources: list[str]) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters.values()
    needed = [
        each
        for each in parameters
        if each.default is each.empty
        and each.name not in ("threads", "ranks")
        and each.kind < each.VAR_KEYWORD
    ]
    if len(needed) not in (1, 2) or any(each.kind > each.POSITIONAL_OR_KEYWORD for each in needed):
        sys.exit(f"It takes {inspect.signature(function)}.\n{FORMS} Give any other parameter a default.")
    inner = getattr(function, "func", function)  # of a partial
    if not isinstance(recipe := getattr(function, "recipe", getattr(inner, "recipe", {})), Mapping):
        sys.exit('Its attribute recipe must be a dict, such as {"version": "1.0"}.')
    options = {
        each.name: each.default for each in parameters if type(each.default) in (bool, int, float, str)
    }
    return {"trains": len(needed) == 1, "options": options, "recipe": dict(recipe), "sources": sources}


def _options(function: Callable, given: argparse.Namespace) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters
    offered = {"threads": given.threads, "ranks": given.ranks.split(",")}
    options = {key: value for key, value in offered.items() if key in parameters}
    for key, _, text in (each.partition("=") for each in given.option):
        if text != str(default := parameters[key].default):
            options[key] = text if isinstance(default, str) else literal_eval(text)
    return options


def _sequences(fasta: Path) -> "pd.DataFrame":
    import pandas as pd

    lines = fasta.read_text("utf-8").split()  # The runner writes no blank, and a sequence on one line.
    return pd.DataFrame({"id": [line[1:] for line in lines[::2]], "sequence": lines[1::2]}, dtype="str")


def _references(fasta: Path, taxonomy: Path) -> "pd.DataFrame":
    import pandas as pd

    lineages = pd.read_csv(taxonomy, sep="\t", dtype="str", keep_default_na=False, na_values=[""])
    lineages["id"] = lineages["id"].str.replace(r"\s+", "_", regex=True)
    return _sequences(fasta).merge(lineages, on="id")


def _keep_model(classify: object, file: Path) -> None:
    import cloudpickle

    if not callable(classify):
        sys.exit(f"It returned {type(classify).__name__}, and not a function.\n{FORMS}")
    file.write_bytes(cloudpickle.dumps(classify))


def _write_calls(calls: Any, file: Path) -> None:
    import pandas as pd

    table = pd.DataFrame(calls) if isinstance(calls, list) else calls
    if isinstance(table, pd.DataFrame) and "id" not in table and table.index.name == "id":
        table = table.reset_index()
    if not isinstance(table, pd.DataFrame) or "id" not in table:
        sys.exit(
            f"It returned {type(calls).__name__} with no column id.\n"
            "Return a DataFrame, or a list of dicts, with the queries' id and a column for each rank."
        )
    rest = table.drop(columns=["id", "sequence"], errors="ignore")
    table[["id", *rest]].to_csv(file, sep="\t", index=False)


if __name__ == "__main__":
    main()
