"""The classifiers that take part in an assignment."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from taxbench.analysis.assignment.evidence import NOVELTY
from taxbench.analysis.assignment.result import Software
from taxbench.classifiers.runner.prepared import PreparedClassifier, prepare_classifiers
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike


@dataclass
class Tools:
    """`chosen` are those that may give names. `prepared` has `novelty` as well, and first."""

    chosen: dict[str, str]
    prepared: dict[str, PreparedClassifier]

    @classmethod
    def find(cls, classifiers: Sequence[PathLike], alphabet: str) -> Self:
        """Check that each is installed. With none, `novelty` is chosen."""
        tools = cls({}, {NOVELTY: prepare_classifiers([NOVELTY], alphabet)[0]})
        for given in dict.fromkeys(map(str, classifiers or [NOVELTY])):
            [tool] = prepare_classifiers([given], alphabet)
            name = tool.variants[0].name
            if name in tools.chosen or (name == NOVELTY and not tool.recipe.built_in):
                raise TaxbenchError(f'Two classifiers are named "{name}".\nGive each one once.')
            tools.chosen[name] = str(Path(given).resolve()) if given.lower().endswith(".toml") else given
            tools.prepared[name] = tool
        return tools

    @property
    def others(self) -> dict[str, str]:
        return {name: given for name, given in self.chosen.items() if name != NOVELTY}

    @property
    def settings(self) -> dict[str, str]:
        return {name: f"{tool.version} {tool.parameters}" for name, tool in self.prepared.items()}

    @property
    def software(self) -> list[Software]:
        return [
            Software(name, tool.version or "", tool.recipe.citation or "")
            for name, tool in self.prepared.items()
        ]
