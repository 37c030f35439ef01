"""Figures of the models of being right: GLMs, trees, and what rules do to the names."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import PercentFormatter

from taxbench.analysis.glm import Glm
from taxbench.analysis.rule_set import predict
from taxbench.analysis.sample import Part
from taxbench.analysis.tree import Node
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.reports.figures.marks import COLOURS
from taxbench.reports.figures.svg import GRID, INK, NO_METADATA, SETTINGS

METADATA: dict[str, dict] = {".svg": NO_METADATA, ".png": {}, ".pdf": {"CreationDate": None}}
STYLE: Any = {
    "font.size": 9,
    "text.color": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.edgecolor": INK,
    "legend.frameon": False,
}
OUTCOMES = {"right": COLOURS[0], "wrong": COLOURS[4], "unassigned": GRID}
WIDTH, BINS, MAX_MODELS = 10, 12, 60


def draw_models(found: Any, file: PathLike) -> None:
    """Draw the result of `rules` or `calibrate` as SVG, PNG or PDF."""
    if (suffix := Path(file).suffix.lower()) not in METADATA:
        raise TaxbenchError(f"A figure cannot be saved as {file}.\nEnd its name in .svg, .png or .pdf.")
    glms, trees = getattr(found, "models", []), getattr(found, "trees", [])
    if len(glms + trees) > MAX_MODELS:
        raise TaxbenchError(f"A figure holds at most {MAX_MODELS} models.\nPick some with --rank or --group.")
    heights = (
        [2.4] * len(glms)
        + [0.5 + 0.75 * _levels(tree) for _, tree in trees]
        + [0.9 + 0.22 * len(found.outcomes)]
    )
    with matplotlib.style.context(["default", SETTINGS, STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure((WIDTH, sum(heights) + 0.4), layout="constrained")
        figure.suptitle(found.title, fontsize=12, fontweight="bold")
        rows = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
        for row, (part, model) in zip(rows, glms + trees, strict=False):
            row.suptitle(
                f"{part.rank.capitalize()}, {part.group} queries", x=0.01, ha="left", fontweight="bold"
            )
            if glms:
                _draw_glm(row, part, model)
            else:
                _draw_tree(row.subplots(), model)
        _draw_outcomes(rows[-1].subplots(), found.outcomes)
        figure.savefig(file, dpi=130, metadata=METADATA[suffix])


def _draw_glm(row: SubFigure, part: Part, model: Glm) -> None:
    """A panel for each score: the model's lines, and the held-out names that it is judged by."""
    scores = part.fitted.scores
    for axes, score in zip(row.subplots(1, len(scores), squeeze=False, sharey=True)[0], scores, strict=True):
        line = np.linspace(np.quantile(scores[score], 0.005), scores[score].max(), 100)
        levels = {other: np.quantile(scores[other], [0.1, 0.5, 0.9]) for other in scores if other != score}
        held = dict.fromkeys(
            tuple((other, float(each[i])) for other, each in levels.items()) for i in range(3)
        )
        for colour, fixed in zip(COLOURS, held, strict=False):
            at = {score: line} | {other: np.array(value) for other, value in fixed}
            label = ", ".join(["model", *(f"{other} {value:.4g}" for other, value in fixed)])
            axes.plot(line, predict(model.coefficients, at), color=colour, label=label)
        _draw_observed(axes, part.held_out.scores[score], part.held_out.right, line)
        axes.set(xlabel=score, ylabel="names that are right", ylim=(-0.04, 1.04))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(color=GRID)
        axes.label_outer()
        axes.legend(fontsize=8, markerscale=0.5)


def _draw_observed(axes: Axes, values: np.ndarray, right: np.ndarray, span: np.ndarray) -> None:
    bins = np.digitize(values, np.linspace(span[0], span[-1], BINS + 1)[1:-1])
    means = pd.DataFrame({"score": values, "right": right, "names": 1}).groupby(bins).sum()
    sizes = 12 + 150 * means["names"] / means["names"].max()
    x, y = means["score"] / means["names"], means["right"] / means["names"]
    axes.scatter(x, y, sizes, color=INK, alpha=0.55, linewidth=0, zorder=3, label="held-out names")


def _levels(node: Node) -> int:
    return 1 + max(map(_levels, node.branches), default=0)


def _draw_tree(axes: Axes, tree: Node) -> None:
    leaves = iter(range(count := len(list(tree.leaves()))))

    def place(node: Node, level: int) -> float:
        """Draw a node over the middle of its branches, and give its x."""
        below = [place(branch, level + 1) for branch in node.branches]
        x = sum(below) / 2 if below else next(leaves)
        for end, answer in zip(below, ("no", "yes"), strict=False):
            axes.plot([x, end, end], [level, level, level + 1], color=INK, linewidth=0.8)
            axes.text(end, level + 0.35, answer, ha="center", va="center", bbox={"color": "white", "pad": 1})
        _draw_node(axes, node, x, level, 9 if count <= 8 else 6)
        return x

    place(tree, 0)
    margin = max(0.5, (5 - count) / 2)
    axes.set(xlim=(-margin, count - 1 + margin), ylim=(_levels(tree) - 0.5, -0.4))
    axes.set_axis_off()


def _draw_node(axes: Axes, node: Node, x: float, y: float, size: int) -> None:
    if node.branches:
        text, edge, face = f"{node.score} ≥ {node.limit:.12g}", INK, "white"
    else:
        text = f"{'keep' if node.keep else 'discard'}\n{node.right:,} of {node.names:,} right"
        edge, face = (OUTCOMES["right"], "#e3f0f9") if node.keep else (OUTCOMES["wrong"], "#fbebe0")
    box = {"boxstyle": "round,pad=0.4", "facecolor": face, "edgecolor": edge}
    axes.text(x, y, text, ha="center", va="center", fontsize=size, bbox=box)


def _draw_outcomes(axes: Axes, outcomes: pd.DataFrame) -> None:
    labels: Sequence[str] = [f"{row.rank}, {row.query_group}: {row.rules}" for row in outcomes.itertuples()]
    rows = np.arange(len(outcomes))
    places, left = rows + rows // 2 * 0.4, np.zeros(len(rows))
    for name, colour in OUTCOMES.items():
        shares = (outcomes[name] / outcomes["queries"].clip(1)).to_numpy()
        bars = axes.barh(places, shares, 0.9, left, color=colour, label=name)
        texts = [f"{share:.0%}" if share >= 0.035 else "" for share in shares]
        axes.bar_label(bars, texts, label_type="center", color=INK if name == "unassigned" else "white")
        left += shares
    axes.set_yticks(places, labels)
    axes.set(xlim=(0, 1), ylim=(places[-1] + 0.7, -0.7), xlabel="queries, before and after the rules")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
