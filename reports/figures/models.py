"""Figures of the models of being right: GLMs, trees, and what rules do to the names."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from taxbench.analysis.calibrate import Calibration
from taxbench.analysis.glm import Glm
from taxbench.analysis.rule_set import predict
from taxbench.analysis.rules import Rules
from taxbench.analysis.sample import Part
from taxbench.analysis.tree import Node
from taxbench.common.errors import TaxbenchError
from taxbench.common.outputs import Inputs
from taxbench.common.paths import PathLike
from taxbench.reports.figures import paper
from taxbench.reports.figures.chart import Chart, Series, padded_axis, share_axis, share_bars
from taxbench.reports.figures.drawing import (
    Drawing,
    Element,
    Label,
    box,
    flowed,
    line,
    paragraph,
    stacked,
    text_width,
)
from taxbench.reports.figures.marks import COLOURS, INK, RIGHT, UNNAMED, WRONG, Mark
from taxbench.reports.figures.paper import PAGE

OUTCOMES = {"right": RIGHT, "wrong": WRONG, "unassigned": UNNAMED}
HELD_OUT = Mark("held-out", COLOURS[-1], 0, hollow=False)
BINS, MAX_MODELS = 12, 60
LEVEL, NODE_TEXT = 64, 11  # pixels between a tree's levels, and the size of its text


def draw_models(
    found: Rules | Calibration, file: PathLike, *, overwrite: bool = False, inputs: Inputs = ()
) -> None:
    """Draw the result of `rules` or `calibrate` as SVG, PNG or PDF.

    A file that taxbench did not write is replaced only with `overwrite`, and one of `inputs` never is.
    """
    paper.file_format(file)
    if len(found.trees if isinstance(found, Rules) else found.models) > MAX_MODELS:
        raise TaxbenchError(f"A figure holds at most {MAX_MODELS} models.\nPick some with --rank or --group.")
    if isinstance(found, Rules):
        models = [stacked([_heading(part), _tree(tree)]) for part, tree in found.trees]
    else:
        models = [stacked([_heading(part), _glm(part, model)]) for part, model in found.models]
    parts = [paragraph(found.title, PAGE, 14, bold=True), *models, _outcomes(found.outcomes)]
    paper.save(parts, file, overwrite=overwrite, inputs=inputs)


def _heading(part: Part) -> Drawing:
    return paragraph(f"{part.rank.capitalize()}, {part.group} queries", PAGE, bold=True)


def _glm(part: Part, model: Glm) -> Drawing:
    """A panel for each score: the model's lines, and the held-out names that it is judged by."""
    scores, panels = part.fitted.scores, []
    width = PAGE // max(len(scores), 1)
    for score in scores:
        span = np.linspace(np.quantile(scores[score], 0.005), scores[score].max(), 100)
        lines = dict(_model_lines(part, model, score, span))
        held_out = _held_out(part.held_out.scores[score], part.held_out.right, span)
        reach = [span[0], span[-1], *(x for x, _ in held_out.points)]
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(min(reach), max(reach))
        x = padded_axis(score, [(at, f"{at:g}") for at in ticks])
        chart = Chart(
            x, share_axis("Names that are right"), [held_out, *lines.values()], width=width, height=210
        )
        key = paper.legend([(each.mark, text) for text, each in lines.items()], width, lines=True)
        panels.append(stacked([paper.panel("", chart), key]))
    return stacked(
        [flowed(panels, PAGE), paper.legend([(HELD_OUT, "held-out names; larger for more")], PAGE)]
    )


def _model_lines(part: Part, model: Glm, score: str, span: np.ndarray) -> Iterator[tuple[str, Series]]:
    """The model along one score, with the others held low, in the middle and high."""
    others = {name: values for name, values in part.fitted.scores.items() if name != score}
    levels = dict.fromkeys(
        tuple((name, float(np.quantile(values, share))) for name, values in others.items())
        for share in (0.1, 0.5, 0.9)
    )
    for colour, fixed in zip(COLOURS, levels, strict=False):
        at = {score: span} | {name: np.array(value) for name, value in fixed}
        points = list(zip(span, np.broadcast_to(predict(model.coefficients, at), span.shape), strict=True))
        label = ", ".join(["model", *(f"{name} {value:.4g}" for name, value in fixed)])
        yield label, Series(Mark(colour, colour, 0, hollow=False), points, marked=[])


def _held_out(values: np.ndarray, right: np.ndarray, span: np.ndarray) -> Series:
    bins = np.digitize(values, np.linspace(span[0], span[-1], BINS + 1)[1:-1])
    sums = pd.DataFrame({"score": values, "right": right, "names": 1}).groupby(bins).sum()
    points = list(zip(sums["score"] / sums["names"], sums["right"] / sums["names"], strict=True))
    return Series(
        HELD_OUT, points, line=False, radii=list(np.sqrt(8 + 70 * sums["names"] / sums["names"].max()))
    )


def _levels(node: Node) -> int:
    return 1 + max(map(_levels, node.branches), default=0)


def _tree(tree: Node) -> Drawing:
    leaves = [leaf for _, leaf in tree.leaves()]
    needed = max(text_width(text, NODE_TEXT) for leaf in leaves for text in _node_text(leaf)) + 18
    step = max(needed, min(PAGE / len(leaves), 200))
    width, height = max(PAGE, step * len(leaves)), LEVEL * _levels(tree) - 20
    places = iter(width / 2 + step * (np.arange(len(leaves)) - (len(leaves) - 1) / 2))
    elements: list[Element] = []

    def place(node: Node, y: float) -> float:
        """Draw a node over the middle of its branches, and give its x."""
        below = [place(branch, y - LEVEL) for branch in node.branches]
        x = sum(below) / 2 if below else next(places)
        for end, answer in zip(below, ("no", "yes"), strict=False):
            elements.append(line([(x, y), (end, y), (end, y - LEVEL + 18)], INK))
            elements.append(Label(end + 4, y - LEVEL + 24, answer, "left", NODE_TEXT))
        elements.extend(_node(node, x, y))
        return x

    place(tree, height - 22)
    return Drawing(width, height, elements)


def _node_text(node: Node) -> list[str]:
    if node.branches:
        return [node.score, f"≥ {node.limit:.12g}"]
    return ["keep" if node.keep else "discard", f"{node.right:,} of {node.names:,} right"]


def _node(node: Node, x: float, y: float) -> Iterator[Element]:
    texts = _node_text(node)
    width = max(text_width(text, NODE_TEXT) for text in texts) + 12
    frame = box(x - width / 2, y - 18, width, 36, "white")
    if node.branches:
        yield frame._replace(stroke=INK, width=1)
    else:
        colour = RIGHT if node.keep else WRONG
        yield frame._replace(stroke=colour, width=1, fill=colour, alpha=0.15)
    yield from (Label(x, y + rise, text, size=NODE_TEXT) for rise, text in zip((3, -11), texts, strict=True))


def _outcomes(outcomes: pd.DataFrame) -> Drawing:
    names = [f"{row.rank}, {row.query_group}: {row.rules}" for row in outcomes.itertuples()]
    shares = {colour: list(outcomes[name] / outcomes["queries"].clip(1)) for name, colour in OUTCOMES.items()}
    chart = share_bars("Queries, before and after the rules", names, shares, PAGE)
    key = paper.legend([(colour, name) for name, colour in OUTCOMES.items()], PAGE)
    return stacked([paper.panel("", chart), key])
