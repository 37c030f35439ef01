"""Which commands of a trace train a classifier, and which classify."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePath

from taxbench.ingest.traces.measurement import Stage

TRAINING = re.compile(
    r"(?:re|pre)?train\w*|fit|fitting|learn\w*|build|index|make\w*db|createdb|formatdb|makeudb|mkdb|hmmbuild|prepare"
)
CLASSIFYING = re.compile(r"classify\w*|predict\w*|assign\w*|test\w*|t?blast[npx]|sintax|search|query")
SCRIPT = re.compile(r"\.(?:py|r|sh|pl|jl|jar|nf|smk)$", re.IGNORECASE)
# Options that make a program train. Others, such as `--train FILE`, may only name its input.
TRAINING_OPTION = re.compile(r"--?(?:makeudb\w*|build|only-db)")
MODE_OPTIONS = ("-c", "--mode", "--task", "--stage", "--step")


def stage_of(command: str, file: str, train: Sequence[str], classify: Sequence[str]) -> Stage | None:
    """The stage by the user's patterns, or else by what the command is called. None leaves it out."""
    for text in (command, file):
        if matches(text, train):
            return "train"
        if matches(text, classify):
            return "classify"
    if train and classify:
        return None
    if _told_stage(_verbs(command) or _words(PurePath(file).name)) == "train":
        return "train"
    return None if classify else "classify"


def matches(text: str, patterns: Sequence[str]) -> bool:
    """Whether the text holds any pattern, in which `*` stands for anything."""
    return any(fnmatchcase(text.lower(), f"*{each.lower().replace('[', '[[]')}*") for each in patterns)


def _told_stage(words: list[str]) -> Stage | None:
    for word in words:
        if TRAINING.fullmatch(word):
            return "train"
        if CLASSIFYING.fullmatch(word):
            return "classify"
    return "train" if "make" in words and "db" in words else None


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
        elif not index or SCRIPT.search(token) or (before, index) == ("-m", 2):
            words += _words(PurePath(token).name.rpartition(":")[2])
        elif re.fullmatch(r"[a-zA-Z][\w-]*", token) and not is_value:
            words += _words(token)
    return words


def _words(name: str) -> list[str]:
    return re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", name).lower())
