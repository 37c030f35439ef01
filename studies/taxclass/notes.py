"""Where the study's benchmarks here depart from its paper, and why a classifier has no run."""

from taxbench.studies.notes import Note
from taxbench.studies.taxclass.classifiers import ENTRIES

BOTH = [
    Note(
        note="The paper scores forced calls (FP) and calls that may be missing (MP), on all queries "
        "together. The default here, as recommended (AR), and the balanced accuracy that orders the "
        "leaderboards are not in it."
    ),
    Note(
        note="Conditional recall counts a call only if it is right at the rank above too. The study's "
        "scripts (commit 8a75ea7) also count calls under a wrong parent, and leave out the ITS kingdom."
    ),
]
ITS = [
    Note(
        reads="short",
        note="RDP-NBC's file for short reads lacks 13 queries, and the study's scripts compare rows by "
        "position, which gives 40.0% of known species right (FP). Joined by ID, as here, it is 94.3%.",
    ),
    Note(
        note="The preprint's figure 3 uses COI's list of known queries for ITS, which gives "
        "misclassification at species of 20% for RDP-NBC and 14% for SINTAX. With the ITS list, as here, "
        "they are 1.7% and 1.1%."
    ),
    Note(
        note="The study's truth and calls spell novel phyla differently, so none of those 146 queries can "
        "be right in its scripts. Here they can."
    ),
]
ONLY_COI = "The study ran it only on COI: it needs aligned sequences, and ITS cannot be aligned across fungi."
NO_AMINO_ACIDS = "The study did not run it on amino acids."
NOT_IN_FOLDER = (
    "The study ran it, but its predictions were not in the folder that was imported. "
    "A full clone of jorsholm/taxclass has them."
)


def study_notes(marker: str) -> list[Note]:
    """The notes that hold whichever files the folder has."""
    if marker == "coi":
        names = (each.name for each in ENTRIES if marker in each.markers and not each.amino_acids)
        return [*BOTH, *(Note(classifier=name, alphabet="aa", note=NO_AMINO_ACIDS) for name in names)]
    not_run = {each.name for each in ENTRIES} - {each.name for each in ENTRIES if marker in each.markers}
    return [*BOTH, *ITS, *(Note(classifier=name, note=ONLY_COI) for name in sorted(not_run))]
