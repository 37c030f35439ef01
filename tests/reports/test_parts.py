import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from taxbench.common.slugs import slugs
from taxbench.reports.figures.chart import share_axis
from taxbench.reports.figures.cost import pareto_front
from taxbench.reports.figures.marks import assign_marks
from taxbench.reports.wording import duration, percent, size

seeded = settings(derandomize=True, max_examples=100, deadline=None)


@seeded
@given(st.lists(st.tuples(st.integers(1, 5), st.integers(0, 5)), min_size=1, max_size=8))
def test_the_pareto_front_is_the_points_that_none_beats(points):
    beaten = {
        (c, a) for c, a in points for other in points if other != (c, a) and other[0] <= c and other[1] >= a
    }
    assert {points[name] for name in pareto_front(dict(enumerate(points)))} == set(points) - beaten


@seeded
@given(st.lists(st.sampled_from(["similarity", "composition", "trees", None]), min_size=2, max_size=40))
def test_marks_differ_and_a_category_has_one_colour(categories):
    marks = assign_marks(categories)
    assert len({mark[1:] for mark in marks}) == len(marks)
    colours = {(category, mark.colour) for category, mark in zip(categories, marks, strict=True) if category}
    assert len(colours) == len(dict(colours)) == len({colour for _, colour in colours})
    assert len({mark[2:] for mark in marks[:20]}) == len(marks[:20])  # even with no colour at all


@seeded
@given(st.sets(st.text("aA/. é中", max_size=3) | st.sampled_from(["index", "CON", "README"])))
def test_file_names_are_safe_and_distinct(names):
    found = slugs(names).values()
    assert len(set(found)) == len(names)
    assert all(slug.replace("-", "").replace("_", "").isalnum() and slug.isascii() for slug in found)
    assert not {"index", "con", "readme"} & set(found)


@seeded
@given(st.lists(st.floats(0, 1), min_size=1))
def test_an_axis_holds_its_values_and_never_passes_100_percent(values):
    axis = share_axis("", values)
    assert axis.low < min(values) and max(values) < axis.high
    assert 2 <= len(axis.ticks) <= 7 and axis.ticks[0][0] >= 0 and axis.ticks[-1][0] <= 1


@pytest.mark.parametrize(
    "text, expected",
    [
        (percent(0.99999), ">99.9%"),
        (percent(1), "100.0%"),
        (percent(0.00001), "<0.1%"),
        (duration(430.57), "7.2 min"),
        (duration(0.25), "0.25 s"),
        (size(123_248 * 1024), "126 MB"),
    ],
)
def test_numbers_as_words(text, expected):
    assert text.replace("\xa0", " ") == expected
