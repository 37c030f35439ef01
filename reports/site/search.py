"""The taxa that search finds, in a file for each first letter."""

from collections import defaultdict
from string import ascii_lowercase

from taxbench.common.wording import counted
from taxbench.reports import taxa
from taxbench.reports.site.contents import Site


def add_taxa(site: Site) -> str:
    """Write the files, each with its largest taxa first, and return their letters."""
    found = [(taxon, benchmark) for benchmark in site.benchmarks for taxon in taxa.addresses(benchmark)]
    files = defaultdict(list)
    for taxon, benchmark in sorted(found, key=lambda each: -each[0].queries):
        within = f" in {taxon.parent}" if taxon.parent else ""
        about = f"{taxon.rank}{within}: {counted(taxon.queries, 'query', 'queries')} of {benchmark.name}"
        letter = taxon.name.lower()[0]
        files[letter if letter in ascii_lowercase else "_"].append([taxon.name, about, taxon.address])
    for letter, entries in files.items():
        site.data(f"search/taxa-{letter}", entries)
    return "".join(sorted(files))
