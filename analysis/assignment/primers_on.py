"""Noticing a widely used primer at the start of the reads, when the user has named none."""

import pandas as pd
from Bio.Data.IUPACData import ambiguous_dna_values
from Bio.Seq import reverse_complement

PRIMERS = {
    "341F": "CCTACGGGNGGCWGCAG",
    "515F": "GTGYCAGCMGCCGCGGTAA",
    "785R": "GACTACHVGGGTATCTAATCC",
    "806R": "GGACTACNVGGGTWTCTAAT",
    "TAReuk454FWD1": "CCAGCASCYGCGGTAATTCC",
    "ITS1F": "CTTGGTCATTTAGAGGAAGTAA",
    "ITS2": "GCTGCGTTCTTCATCGATGC",
    "ITS3": "GCATCGATGAAGAACGCAGC",
    "gITS7": "GTGARTCATCGARTCTTTG",
    "ITS4": "TCCTCCGCTTATTGATATGC",
    "ITS-S2F": "ATGCGATACTTGGTGTGAAT",
    "LCO1490": "GGTCAACAAATCATAAAGATATTGG",
    "mlCOIintF": "GGWACWGGWTGAACWGTWTAYCCYCC",
    "jgHCO2198": "TANACYTCNGGRTGNCCRAARAAYCA",
    "BF3": "CCHGAYATRGCHTTYCCHCG",
    "MiFish-U-F": "GTCGGTAAAACTCGTGCCAGC",
    "MiFish-U-R": "CATAGTGGGGTATCTAATCCCAGTTTG",
    "teleo_F": "ACACCGCCCGTCACTCT",
    "trnL g": "GGGCAATCCTGAGCCAA",
    "rbcLa-F": "ATGTCACCACAAACAGAGACTAAAGC",
}
SAMPLE = 1_000
SPACER = 12  # the most letters before a primer
LEAST_SHARE = 0.3


def primer_warnings(reads: pd.Index, alphabet: str) -> list[str]:
    """This does not refuse the reads, since a conserved site looks the same as a primer."""
    if alphabet != "nt":
        return []
    sample = reads[:: len(reads) // SAMPLE + 1]
    strands = sample, sample.map(reverse_complement)
    found = {}
    for name, primer in PRIMERS.items():
        pattern = f".{{0,{SPACER}}}" + "".join(f"[{ambiguous_dna_values[letter]}]" for letter in primer)
        forward, reverse = (each.str.match(pattern) for each in strands)
        found[name] = (forward | reverse).mean()
    if not (names := [name for name, share in found.items() if share >= LEAST_SHARE]):
        return []
    return [
        f"{max(found.values()):.0%} of the reads seem to have a primer left on ({', '.join(names)}), whose "
        "bases are not the organism's. Trim the primers, for instance with cutadapt, and assign them again."
    ]
