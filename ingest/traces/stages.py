"""Which commands of a trace train a classifier, and which classify."""

import math
import re
from collections.abc import Sequence
from functools import cache
from pathlib import PurePath

from taxbench.ingest.traces.measurement import Stage

TRAINING = re.compile(
    r"(?:re|pre)?train\w*|fit|fitting|learn\w*|index|(?:make|create|format)\w*(?:db|index)|hmmbuild"
)
MAKING = {"make", "create", "build", "prepare"}
MADE = {"db", "database", "model", "tree", "ref", "reference", "classifier"}
CLASSIFYING = re.compile(r"classify\w*|predict\w*|assign\w*|test\w*|t?blast[npx]|sintax|search|query")
SCRIPT = re.compile(r"\.(?:py|r|sh|pl|jl|jar|nf|smk)$", re.IGNORECASE)
# Options and subcommands that make a program train. `--train FILE` may only name its input.
TRAINING_OPTION = re.compile(r"--?(?:makeudb\w*|only-db)|(?:\S*-)?build|prepare")
CLASSIFYING_OPTION = re.compile(r"--?(?:sintax|usearch_global|classify|predict)")
MODE_OPTIONS = ("-c", "--mode", "--task", "--stage", "--step")


def stage_of(command: str, file: str, train: Sequence[str], classify: Sequence[str]) -> Stage | None:
    """The stage by the user's patterns, or else by the name of the command or its file. None is neither."""
    for text in (command, file) if train or classify else ():
        # A classifier's command often names its training set further on, so the earlier match decides.
        training, classifying = first_match(text, train), first_match(text, classify)
        if min(training, classifying) < math.inf:
            return "train" if training < classifying else "classify"
    if train and classify:
        return None
    told = _told_stage(_verbs(command)) or _stage_of_file(file)
    return "train" if told == "train" else None if classify else "classify"


def first_match(text: str, patterns: Sequence[str]) -> float:
    """Where the text first holds any pattern, in which `*` stands for anything. Infinite if nowhere."""
    found = (
        re.search(".*".join(map(re.escape, each.strip("*").split("*"))), text, re.I) for each in patterns
    )
    return min((each.start() for each in found if each), default=math.inf)


def task_of(command: str) -> str:
    """What a command does, whatever its options: the same for a second try. Nextflow names the sample too."""
    return command if command.endswith(")") else " ".join(_verbs(command))


@cache
def _stage_of_file(name: str) -> Stage | None:
    """A name such as `train_tax_test.log` is of classifying, and `sintax_train.log` of training."""
    words = _words(name)
    if any(word.startswith(("test", "classify", "predict")) for word in words):
        return "classify"
    return _told_stage([word for word in words if not CLASSIFYING.fullmatch(word)])


def _told_stage(words: list[str]) -> Stage | None:
    for word in words:
        if TRAINING.fullmatch(word):
            return "train"
        if CLASSIFYING.fullmatch(word):
            return "classify"
    return "train" if MAKING & {*words} and MADE & {*words} else None


def _verbs(command: str) -> list[str]:
    """The words of programs, scripts and subcommands, but not of data: any command may read `train.fa`."""
    tokens = re.sub(r"^(\S+) \(.*\)$", r"\1", command).split()  # Nextflow adds a sample's name in brackets.
    words = []
    for index, (before, token, after) in enumerate(
        zip(["", *tokens], tokens, [*tokens[1:], "-"], strict=False)
    ):
        is_value = re.fullmatch(r"--?[\w-]+", before) and before not in MODE_OPTIONS
        if TRAINING_OPTION.fullmatch(token) or token == "--train" and after.startswith("-"):
            words.append("train")
        elif CLASSIFYING_OPTION.fullmatch(token):
            words.append("classify")
        elif call := re.search(r"(?<![\w.])([\w.]+)\(", token):  # A call in R or mothur.
            words += _words(call[1])
        elif not index or SCRIPT.search(token) or (before, index) == ("-m", 2):
            words += _words(PurePath(token).name.rpartition(":")[2])
        elif re.fullmatch(r"[a-zA-Z][\w-]*", token) and not is_value:
            words += _words(token)
    return words


def _words(name: str) -> list[str]:
    return re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", name).lower())
