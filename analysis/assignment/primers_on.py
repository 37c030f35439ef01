"""Noticing a widely used primer at an end of the reads, whether or not the user has named any."""

from collections.abc import Sequence

import edlib
import numpy as np
from Bio.Seq import reverse_complement

from taxbench.benchmarks.prepare.cutting import RELATED
from taxbench.common.errors import TaxbenchError
from taxbench.ingest.references.library import Library
from taxbench.sequences.neighbours import Nearest
from taxbench.sequences.primers import MISMATCHES, base_bits

PRIMERS = {
    # 16S and 18S
    "27F": "AGAGTTTGATCMTGGCTCAG",
    "341F": "CCTACGGGNGGCWGCAG",
    "515F": "GTGYCAGCMGCCGCGGTAA",
    "785R": "GACTACHVGGGTATCTAATCC",
    "806R": "GGACTACNVGGGTWTCTAAT",
    "926R": "CCGYCAATTYMTTTRAGTTT",
    "TAReuk454FWD1": "CCAGCASCYGCGGTAATTCC",
    "TAReukREV3": "ACTTTCGTTCTTGATYRA",
    "EukBr": "TGATCCTTCTGCAGGTTCACCTAC",
    # ITS
    "ITS1F": "CTTGGTCATTTAGAGGAAGTAA",
    "ITS5": "GGAAGTAAAAGTCGTAACAAGG",
    "ITS2": "GCTGCGTTCTTCATCGATGC",
    "ITS3": "GCATCGATGAAGAACGCAGC",
    "gITS7": "GTGARTCATCGARTCTTTG",
    "ITS4": "TCCTCCGCTTATTGATATGC",
    "ITS-S2F": "ATGCGATACTTGGTGTGAAT",
    # COI
    "LCO1490": "GGTCAACAAATCATAAAGATATTGG",
    "mlCOIintF": "GGWACWGGWTGAACWGTWTAYCCYCC",
    "jgHCO2198": "TANACYTCNGGRTGNCCRAARAAYCA",
    "BF3": "CCHGAYATRGCHTTYCCHCG",
    "BR2": "TCDGGRTGNCCRAARAAYCA",
    # 12S
    "MiFish-U-F": "GTCGGTAAAACTCGTGCCAGC",
    "MiFish-U-R": "CATAGTGGGGTATCTAATCCCAGTTTG",
    "teleo_F": "ACACCGCCCGTCACTCT",
    "teleo_R": "CTTCCGGTACACTTACCATG",
    "12S-V5": "TAGAACAGGCTCCTCTAG",
    # plastids
    "trnL g": "GGGCAATCCTGAGCCAA",
    "trnL h": "CCATTGAGTCTCTGCACCTATC",
    "rbcLa-F": "ATGTCACCACAAACAGAGACTAAAGC",
    "rbcLa-R": "GTAAAATCAAGTCCACCRCG",
}
SAMPLE = 1_000
SPACER = 12  # the most letters before a primer
SOME, MOST = 0.3, 0.8  # shares of the reads
SHORTEST = min(map(len, PRIMERS.values()))
WIDTH = SPACER + max(map(len, PRIMERS.values()))


def primer_warnings(reads: Sequence[str], alphabet: str) -> list[str]:
    """A conserved site looks the same as a primer, so this only warns."""
    if alphabet != "nt":
        return []
    names, found = _find(reads[:: len(reads) // SAMPLE + 1])
    if not names:
        return []
    return [
        f"{found.any(axis=(0, 2)).mean():.0%} of the reads have a primer's site near an end ({names}). If "
        "you amplified with it, trim it, for instance with cutadapt, and assign the reads again."
    ]


def refuse_common_primers(reads: Sequence[str], nearest: Nearest, library: Library) -> None:
    """Refuse reads of which most start with a primer, or have one near both ends, that spoils their match.

    Reads that were cut from longer sequences with the primers' sites match their references there, and pass.
    """
    if library.alphabet != "nt":
        return
    rows = np.flatnonzero(nearest.identity[:, 0] >= RELATED)
    rows = rows[:: len(rows) // SAMPLE + 1]
    names, found = _find(sample := [reads[row] for row in rows.tolist()])
    if not names:
        return
    share = (found[..., 0].any(axis=0) | found.any(axis=2).all(axis=0)).mean()
    references = library.records["sequence"].iloc[nearest.rows[rows, 0]]
    ends = np.transpose(found.any(axis=2))
    if share >= MOST and np.mean(list(map(_spoils, sample, ends, references))) > 0.5:
        raise TaxbenchError(
            f"{share:.0%} of the reads still have a primer on ({names}), whose bases are not the "
            "organism's.\nTrim the primers first, for instance with cutadapt."
        )


def _spoils(read: str, ends: np.ndarray, reference: str) -> bool:
    """Whether the read differs from the reference at such of its two `ends` as have a primer."""
    start, end = ends * SHORTEST
    return _edits(read, reference) > _edits(read[start : len(read) - end], reference)


def _edits(read: str, reference: str) -> int:
    return min(
        edlib.align(each, reference, "HW")["editDistance"] for each in (read, reverse_complement(read))
    )


def _find(reads: Sequence[str]) -> tuple[str, np.ndarray]:
    """The names of the primers that many reads have, and ends x reads x lengths of spacer for any primer."""
    ends = np.array([_starts(reads), _starts([reverse_complement(read) for read in reads])])
    sites = {name: _sites(ends, primer) for name, primer in PRIMERS.items()}
    names = [name for name, found in sites.items() if found.any(axis=(0, 2)).sum() > SOME * len(reads)]
    return ", ".join(names), np.any(list(sites.values()), axis=0)


def _starts(reads: Sequence[str]) -> np.ndarray:
    """Reads x WIDTH, as bits. A read that ends sooner is padded with N, which matches next to nothing."""
    text = "".join(read[:WIDTH].ljust(WIDTH, "N") for read in reads)
    return base_bits(text).reshape(-1, WIDTH)


def _sites(ends: np.ndarray, primer: str) -> np.ndarray:
    """Whether the primer follows each length of spacer."""
    bits = base_bits(primer)
    windows = np.lib.stride_tricks.sliding_window_view(ends, len(bits), axis=-1)[..., : SPACER + 1, :]
    return np.count_nonzero(windows & ~bits, axis=-1) <= MISMATCHES
