"""Links restore a page, damaged ones fall back, and every link in the docs works."""

import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

LESSON = (Path(__file__).parents[2] / "docs/teaching.md").read_text("utf-8")
LINKS = re.findall(r"\(http://localhost:8501/(\w+)\??([^)]*)\)", LESSON)


def test_a_link_restores_the_page_for_another_visitor(visitor, another_visitor):
    visitor.open("data").change("data", "iris").change(
        "columns", ["petal length (cm)", "sepal width (cm)"]
    )
    visitor.open("fit").change("k", 3).change("fit.tab", "parameters")
    another_visitor.open("fit", visitor.link)
    assert another_visitor.app.dataframe[0].value.equals(visitor.app.dataframe[0].value)


@pytest.mark.parametrize(
    ("page", "key", "value"),
    [
        ("fit", "data", "![](http://example.org)"),
        ("fit", "k", "9999"),
        ("fit", "family", "XYZ"),
        ("fit", "cols", "0.1"),
        ("fit", "cols", "77"),
        ("fit", "cols", "none"),
        ("em", "moves", "0_0_nan_1_2_3"),
        ("em", "moves", "0_9_40_17_200_4000"),
        ("em", "step", "-1"),
        ("em", "scene", "gone"),
        ("build", "build.mix", "0.5_0_-1"),
        ("build", "build.mix", "1_0_0_1_1_7"),
        ("predict", "given.0", "inf"),
    ],
)
def test_a_damaged_link_falls_back_with_a_note(visitor, page, key, value):
    visitor.open(page, {key: value})
    assert f"could not be used ({key})" in visitor.text
    assert not visitor.errors
    assert key not in visitor.link


def test_a_damaged_built_sample_falls_back_too(visitor):
    assert "could not be used (built" in visitor.open("fit", {"data": "built", "built": "9~x"}).text


def test_the_teachers_notes_link_to_the_course_and_beyond():
    assert {"learn", "em"} <= {page for page, _ in LINKS}


@pytest.mark.parametrize(("page", "query"), LINKS)
def test_every_link_of_the_lesson_opens_with_all_its_settings_in_use(visitor, page, query):
    settings = dict(parse_qsl(query))
    visitor.open(page, settings)
    assert "could not be used" not in visitor.text
    assert not visitor.errors
    assert set(settings) - {"scene"} <= set(visitor.link)
