"""The names that a reference spells in several ways. Only its file shows them, since reading merges them."""

import pandas as pd

from taxbench.ingest.references.library import Library


def spelling_findings(reference: Library) -> pd.DataFrame:
    """The `finding`, the first record's `ref_no` and the `detail` of each such name."""
    found = [
        ("spelling", ref_no, f"the {rank} {name} is also spelled {', '.join(reference.spellings[name])}")
        for rank, names in reference.names.items()
        for ref_no, name in names[names.isin(list(reference.spellings))].drop_duplicates().items()
    ]
    return pd.DataFrame(found, columns=["finding", "ref_no", "detail"])
