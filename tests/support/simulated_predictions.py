"""Simulated results, and the same results as each tool would write them."""

import random
from dataclasses import dataclass

RANKS = ["kingdom", "phylum", "class", "order", "family", "genus", "species"]
ENDINGS = ["mycota", "mycetes", "ales", "aceae", "ella"]
SHARES = [2000, 500, 100, 25, 5]  # species in each phylum, class, order, family and genus


@dataclass
class Query:
    id: str
    species: int
    names: list[str]
    percents: list[int]  # falling, and above 50 so that no rival can win
    sequence: str

    @property
    def fractions(self):
        return [f"{percent / 100:.2f}" for percent in self.percents]

    def prefixed(self, mark):
        return [f"{rank[0]}{mark}{name}" for rank, name in zip(RANKS, self.names, strict=True)]

    def pairs(self, depths):
        """Lineages with their probabilities, and at the species an unlikely rival."""
        found = [(self.names[: depth + 1], self.fractions[depth]) for depth in depths]
        return found + [([*self.names[:6], f"{self.names[5]}_rara"], "0.01")] * (6 in depths)


def word(number):
    return "".join("bcdfglmnrs"[int(digit)] + "aeiou"[int(digit) % 5] for digit in str(number))


def lineage(species):
    higher = [word(species // share).title() + end for share, end in zip(SHARES, ENDINGS, strict=True)]
    return ["Fungi", *higher, f"{higher[-1]}_{word(species)}na"]


def queries(count, seed=0, species=20_000):
    rng = random.Random(seed)
    lineages = [lineage(each) for each in range(species)]
    bases = str.maketrans("0123456789", "ACGTRYKMSW")
    for number in range(count):
        chosen, percents = rng.randrange(species), sorted(rng.choices(range(53, 101), k=7), reverse=True)
        yield Query(f"Q{number}", chosen, lineages[chosen], percents, f"{number:0200}".translate(bases))


def row(*cells, by="\t"):
    return by.join(map(str, cells)) + "\n"


def each(template, *columns):
    return [template.format(*cells) for cells in zip(*columns, strict=True)]


def flat(pairs):
    return [cell for names, number in pairs for cell in (",".join(names), number)]


def hits(q, count=5):
    rest = [500, 1, 0, 1, 500, 1, 500, "1e-150"]
    identity = q.percents[-1] - 0.125
    return "".join(row(q.id, f"R{q.species}", f"{identity - i:.3f}", *rest, 900 - i) for i in range(count))


def gappa(q):
    weights = [min(percent + 30, 100) / 100 for percent in q.percents]
    stays = [round(a - b, 2) for a, b in zip(weights, [*weights[1:], 0], strict=True)]
    paths = [";".join(q.names[: depth + 1]) for depth in range(7)]
    return "".join(each(q.id + "\t{0}\t{0}\t{1}\t{1}\t{2}\n", stays, weights, paths))


def raxtax(q):
    rival = [*q.prefixed(":")[:6], f"s:{q.names[5]}_rara"], [*q.fractions[:6], "0.01"]
    both = [(q.prefixed(":"), q.fractions), rival]
    return "".join(row(q.id, ",".join(names), ",".join(numbers), 0.5, 0.25) for names, numbers in both)


def idtaxa(q):
    items = each("{} [{}, {}.0%]", q.names, RANKS, q.percents)
    return row(f'"{q.id}"', f'"Root [rootrank, 100.0%]; {"; ".join(items)}"')


LEVELS = [f"Level{level}" for level in range(1, 8)]
FIELDS = (
    "query acc.ver, subject acc.ver, % identity, alignment length, mismatches, gap opens, q. start, q. end"
)
BLOCK = f"# BLASTN 2.12.0+\n# Query: {{}}\n# Fields: {FIELDS}, s. start, s. end, evalue, bit score\n"

# For each format: its header, and the text for one query.
WRITERS = {
    "long": (
        row("query_id", "rank", "call", "taxon", "confidence"),
        lambda q: "".join(each(q.id + "\t{}\tnamed\t{}\t{}\n", RANKS, q.names, q.fractions)),
    ),
    "wide": (row("id", *RANKS, *each("Prob_{}", RANKS)), lambda q: row(q.id, *q.names, *q.fractions)),
    "lineage": ("", lambda q: row(q.id, ";".join(q.prefixed("__")))),
    "amptk": (
        row("#OTUID", "taxonomy"),
        lambda q: row(q.id, f"GS|99.0|R{q.species};" + ",".join(q.prefixed(":"))),
    ),
    "anacapa": (
        "",
        lambda q: row(
            q.id, *("".join(each("{}:{};", RANKS, x)) for x in (q.names, q.percents)), f"R{q.species}"
        ),
    ),
    "basta": ("", lambda q: row(q.id, ";".join(["Eukaryota", *q.names[1:], " (5)"]))),
    "blca": ("", lambda q: row(q.id, "".join(each("{}:{};{}.0;", RANKS, q.names, q.percents)))),
    "boldigger": (
        row("id", *RANKS[1:], "pct_identity", "status", by=","),
        lambda q: row(q.id, *q.names[1:], q.percents[-1], "public", by=","),
    ),
    "megan": ("", lambda q: row(q.id + "; ;" + "".join(each("{}; {};", q.prefixed("__"), q.percents)))),
    "mmseqs2": (
        "",
        lambda q: row(q.id, taxid(q.species, 6), "species", q.names[-1], ";".join(q.prefixed("_"))),
    ),
    "obitools": (
        row("id", "best_identity:db", *each("{0}\t{0}_name", RANKS), "taxid"),
        lambda q: row(q.id, q.fractions[-1], *each("{}\t{}", range(7), q.names), taxid(q.species, 6)),
    ),
    "bayesant": (
        row(*each('"{}"', LEVELS), *each('"Prob_{}"', LEVELS), by=" "),
        lambda q: row(*each('"{}"', [q.id, *q.names]), *q.fractions, by=" "),
    ),
    "blast6": ("", hits),
    "blast7": ("", lambda q: BLOCK.format(q.id) + "# 5 hits found\n" + hits(q)),
    "crest4": ("", lambda q: row(q.id, "; ".join(["meta", "root", *q.names]))),
    "dada2": (
        row('""', *each('"tax.{}"', RANKS), *each('"boot.{}"', RANKS), by=","),
        lambda q: row(*each('"{}"', [q.sequence, *q.names]), *q.percents, by=","),
    ),
    "dnabarcoder": (
        row("ID", "ReferenceID", *RANKS, "rank", "score", "cutoff", "confidence"),
        lambda q: row(q.id, f"R{q.species}", *q.names, "species", q.fractions[-1], 0.5, 0.8),
    ),
    "gappa": (row("name", "LWR", "fract", "aLWR", "afract", "taxopath"), gappa),
    "idtaxa": ('"x"\n', idtaxa),
    "kraken2": ("", lambda q: row("C", q.id, taxid(q.species, 6), 200, f"{taxid(q.species, 6)}:166")),
    "mothur": ("", lambda q: row(q.id, "".join(each("{}({});", q.names, q.percents)))),
    "mycoai": (
        row("", "id", *RANKS[1:], *each("P({})", RANKS[1:]), by=","),
        lambda q: row(q.id[1:], q.id, *q.names[1:], *q.fractions[1:], by=","),
    ),
    "protaxa": ("", lambda q: row(q.id, *flat(q.pairs(range(7))), by=" ")),
    "qiime2": (
        row("Feature ID", "Taxon", "Confidence"),
        lambda q: row(q.id, "; ".join(q.prefixed("__")), q.fractions[-1]),
    ),
    "raxtax": ("", raxtax),
    "rdp": (
        "",
        lambda q: row(q.id, "", "Root\trootrank\t1.0", *each("{}\t{}\t{}", q.names, RANKS, q.fractions)),
    ),
    "sintax": ("", lambda q: row(q.id, ",".join(each("{}({})", q.prefixed(":"), q.fractions)), "+")),
}
FORMATS = [*WRITERS, "protax"]


def taxid(species, depth):
    return 2 + depth + 7 * (species // [10**9, *SHARES, 1][depth])


def write_reference(folder, species):
    """The lineages of the references, as a table and as a taxdump."""
    lineages = [lineage(each) for each in range(species)]
    rows = (row(f"R{number}", *names) for number, names in enumerate(lineages))
    (folder / "reference.tsv").write_text(row("id", *RANKS) + "".join(rows))
    nodes = {1: (1, "no rank", "root")}
    for number, names in enumerate(lineages):
        for depth, name in enumerate(names):
            nodes[taxid(number, depth)] = taxid(number, depth - 1) if depth else 1, RANKS[depth], name
    (folder / "taxonomy").mkdir(exist_ok=True)
    for file, template in [
        ("nodes", "{0}\t|\t{1}\t|\t{2}"),
        ("names", "{0}\t|\t{3}\t|\t\t|\tscientific name"),
    ]:
        lines = (template.format(key, *node) + "\t|\n" for key, node in nodes.items())
        (folder / "taxonomy" / f"{file}.dmp").write_text("".join(lines))


def write(format, folder, results):
    """Write the results, and return the file with the options that it needs."""
    if format == "protax":
        for depth in range(1, 7):
            with (file := folder / f"query{depth + 1}.nameprob").open("w") as out:
                out.writelines(row(q.id, *flat(q.pairs([depth]))) for q in results)
    else:
        header, writer = WRITERS[format]
        with (file := folder / f"{format}.txt").open("w") as out:
            out.write(header)
            out.writelines(map(writer, results))
    if format in ("blast6", "blast7", "bayesant", "crest4", "gappa", "mothur", "protax", "protaxa"):
        return file, {"reference_taxonomy": str(folder / "reference.tsv")}
    return file, {}
