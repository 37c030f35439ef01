"""The study's 15 classifiers, and where its repository keeps their files."""

from dataclasses import dataclass, field

from taxbench.registry.records import ClassifierFacts


@dataclass(frozen=True)
class StudyClassifier:
    """`stem` is the prediction file's name up to its allocation, with `{reads}` and `{alphabet}` to fill."""

    name: str
    folder: str
    stem: str
    about: ClassifierFacts
    markers: tuple[str, ...] = ("coi", "its")
    amino_acids: bool = False
    threshold: float | None = None
    allocation: str = "40"  # whose copy of the predictions the study scored
    variant: str = ""  # of PROTAX, whose two variants share a folder
    real_confidences: bool = True
    outside_taxonomy: bool = field(default=False, kw_only=True)


def _about(
    tool: str, category: str, citation: str, language: str, description: str, novel: bool = False
) -> ClassifierFacts:
    return ClassifierFacts(
        tool=tool,
        category=category,
        citation=citation,
        language=language,
        description=description,
        can_say_novel=novel,
    )


def _blast(description: str) -> ClassifierFacts:
    return _about("BLAST", "similarity", "Camacho et al. 2009", "C++", description)


def _protax(name: str, variant: str, outside: str | None) -> list[StudyClassifier]:
    description = "A regression on sequence similarities gives each taxon a probability, novel taxa included."
    about = _about("PROTAX", "probabilistic", "Somervuo et al. 2016", "Perl, R and C", description, True)
    about.outside_information = outside
    shared: dict = {"variant": variant, "outside_taxonomy": bool(outside)}
    return [
        StudyClassifier(
            name, "protax-a", f"protax-a_{variant}_{{reads}}", about, ("coi",), allocation="1", **shared
        ),
        StudyClassifier(
            name, "protax", f"protax_{variant}_{{reads}}_{{alphabet}}", about, ("its",), **shared
        ),
    ]


def _epang(
    tree: str, description: str, outside: str | None = None, allocation: str = "40"
) -> StudyClassifier:
    description = f"Maximum-likelihood placement on a reference tree {description}, named by gappa."
    about = _about("EPA-ng", "phylogenetic", "Barbera et al. 2019", "C++", description, True)
    about.outside_information = outside
    folder = f"epang-{tree}tree"
    return StudyClassifier(
        f"EPA-ng {tree}", folder, folder + READ_SET, about, ("coi",), True, allocation=allocation
    )


def _mycoai(network: str, description: str) -> StudyClassifier:
    about = _about("MycoAI", "neural network", "Romeijn et al. 2024", "Python", description)
    folder = f"mycoai_{network.lower()}"
    return StudyClassifier(f"MycoAI-{network}", folder, folder + READ_SET, about, allocation="gpu")


READ_SET = "_{reads}_{alphabet}"

ENTRIES = [
    StudyClassifier(
        "BLAST top hit",
        "blast",
        "blast_top_hit" + READ_SET,
        _blast("The whole lineage of the best alignment."),
        amino_acids=True,
        real_confidences=False,
    ),
    StudyClassifier(
        "BLAST threshold",
        "blast",
        "blast_thresh" + READ_SET,
        _blast("The best alignment's lineage, down to the last rank whose identity threshold it meets."),
        real_confidences=False,
    ),
    StudyClassifier(
        "CREST4",
        "crest4",
        "crest4" + READ_SET,
        _about(
            "CREST4",
            "similarity",
            "Lanzén et al. 2012",
            "Python",
            "The last common ancestor of the best BLAST hits.",
        ),
        amino_acids=True,
    ),
    StudyClassifier(
        "dnabarcoder",
        "dnabarcoder",
        "{reads}_{alphabet}",
        _about(
            "dnabarcoder",
            "similarity",
            "Vu et al. 2022",
            "Python",
            "The best BLAST hit, with identity cut-offs learned for each clade.",
        ),
    ),
    StudyClassifier(
        "IDTAXA",
        "idtaxa",
        "idtaxa" + READ_SET,
        _about(
            "IDTAXA",
            "composition",
            "Murali et al. 2018",
            "R and C",
            "A descent of the taxonomy by weighted k-mers, with bootstrap support.",
        ),
        amino_acids=True,
        threshold=0.6,
    ),
    StudyClassifier(
        "RDP-NBC",
        "rdp_nbc",
        "rdp_nbc_{reads}",
        _about(
            "RDP Classifier",
            "composition",
            "Wang et al. 2007",
            "Java",
            "Naive Bayes on 8-mers, with bootstrap support.",
        ),
        threshold=0.8,
        allocation="1",
    ),
    StudyClassifier(
        "SINTAX",
        "sintax",
        "sintax" + READ_SET,
        _about(
            "vsearch",
            "composition",
            "Edgar 2016",
            "C++",
            "The reference that shares most 8-mers, with bootstrap support.",
        ),
        threshold=0.8,
    ),
    StudyClassifier(
        "BayesANT",
        "bayesant",
        "bayesant" + READ_SET,
        _about(
            "BayesANT",
            "probabilistic",
            "Zito et al. 2023",
            "R and C++",
            "A Bayesian model of the taxonomy whose prior allows novel taxa at every rank.",
            True,
        ),
        amino_acids=True,
    ),
    *_protax("PROTAX", "train_tax", None),
    *_protax("PROTAX aug.", "full_tax", "A full taxonomy, with taxa that have no reference sequence"),
    _epang("tax", "that follows the taxonomy"),
    _epang("phyl", "that follows published phylogenies", "Published phylogenies of the families"),
    _epang("free", "built without constraints", allocation="4"),
    _mycoai("CNN", "A convolutional network on k-mer profiles, with an output for each rank."),
    _mycoai("BERT", "A transformer on the tokenised sequence, with an output for each rank."),
]
