"""Time 8-mer counting beside scikit-learn's CountVectorizer: `python perf/kmers.py [LIBRARY]`."""

import sys
import time
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer

from taxbench.ingest.references import read_library
from taxbench.sequences.kmers import count_kmers, pack

DEFAULT = Path(__file__).resolve().parents[2] / "shared/data/16s-rdp/trainset19.fasta.gz"


def main(library: Path) -> None:
    sequences = read_library(library).records["sequence"].tolist()
    count_kmers(pack(sequences[:1], "nt"), 8, "nt")  # loads the compiled code
    start = time.process_time()
    counts = count_kmers(pack(sequences, "nt"), 8, "nt")
    middle = time.process_time()
    peer = CountVectorizer(analyzer="char", ngram_range=(8, 8), lowercase=False)
    expected = peer.fit_transform(sequences)
    ours, theirs = middle - start, time.process_time() - middle
    plain = expected[:, [column for word, column in peer.vocabulary_.items() if set(word) <= set("ACGT")]]
    assert (plain.nnz, plain.sum()) == (len(counts.values), counts.values.sum(dtype=float))
    print(f"{len(sequences):,} sequences: {ours:.2f} s of CPU, and CountVectorizer {theirs:.1f} s")
    print(f"{theirs / ours:.0f} times as fast")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DEFAULT)
