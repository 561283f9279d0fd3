"""Every section of every page, on tables that break things. `Visitor` fails on any traceback."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from gmm_ui.shell.navigation import TITLES

HOSTILE = [
    "![x](http://example.org/a.png)",
    "<b>%{x}</b> $a$ `b`",
    "=cmd() :red[no] www.example.org",
]


def groups(rng, rows, columns):
    return pd.DataFrame(
        rng.normal(5 * (np.arange(rows) % 2)[:, None], 1, (rows, columns))
    ).add_prefix("c")


TABLES = {
    "one column": lambda rng: groups(rng, 60, 1),
    "two rows": lambda rng: groups(rng, 2, 1),
    "five rows": lambda rng: groups(rng, 5, 3),
    "more columns than rows": lambda rng: groups(rng, 8, 12),
    "100 columns": lambda rng: groups(rng, 130, 100),
    "a mostly empty column": lambda rng: groups(rng, 80, 2).assign(
        rare=lambda t: t["c0"].where(t.index < 12) ** 2
    ),
    "no complete row": lambda rng: groups(rng, 60, 3).mask(
        np.arange(60)[:, None] % 3 == np.arange(3)
    ),
    "only text": lambda rng: pd.DataFrame({"a": list("xyz") * 5, "b": list("uvwuv") * 3}),
    "hostile names": lambda rng: (
        groups(rng, 60, 2).assign(k=HOSTILE * 20).set_axis(HOSTILE, axis=1)
    ),
    "thousands of labels": lambda rng: groups(rng, 4000, 1).assign(
        tag=[f"t{n % 2000}" for n in range(4000)]
    ),
    "huge and tiny": lambda rng: groups(rng, 60, 2) * [1e-12, 1e15],
    "two values": lambda rng: pd.DataFrame({"a": [0.5, 1.5] * 20}),
}


# Sections that may say that they have nothing to show. Any other refusal is a fault.
ALWAYS_REFUSED = set()
REFUSED = {}


def walk(visitor):
    for page in TITLES:
        visitor.open(page)
        yield page
        for tabs in [
            group for group in visitor.app.get("button_group") if str(group.key).endswith("tab")
        ]:
            for label in tabs.options:
                visitor.app.get_by_key(tabs.key).set_value(_value_of(tabs, label))
                visitor.run()
                yield f"{page}: {label}"
    for show in ("kmeans", "shrink", "best", "bayes"):
        yield visitor.open("em").change("em.show", show) and f"em: {show}"
    yield visitor.open("compare").change("compare.setting", "textbook") and "textbook"


def _value_of(group, label):
    return next(key for key, text in group.format_func.__self__.items() if text == label)


@pytest.mark.parametrize("kind", TABLES)
def test_no_page_breaks_or_refuses_without_cause(visitor, rng, kind):
    visitor.upload(TABLES[kind](rng))
    assert bool(visitor.errors) == (kind == "only text")
    if kind == "thousands of labels":
        visitor.change("labels", ["tag"])
    refused = set()
    for place in walk(visitor):
        assert place == "data" or not visitor.errors, place
        kinds = ("plotly_chart", "dataframe", "bidi_component", "button", "download_button")
        if visitor.app.info or not any(visitor.app.get(kind) for kind in kinds):
            refused.add(place)
    assert refused == ALWAYS_REFUSED | REFUSED.get(kind, set())


def test_hostile_names_stay_text_everywhere(visitor, figures, rng):
    visitor.upload(TABLES["hostile names"](rng), HOSTILE[0])
    for place in walk(visitor):
        outside_code = re.sub(r"(`+) .*? \1(?!`)", "", visitor.text)
        assert "example.org" not in outside_code, place
    charts = json.dumps([figure.to_plotly_json() for figure in figures.values()], default=str)
    assert "&lt;b&gt;&#37;{x}" in charts
    assert "<b>%{x}" not in charts


def test_settings_left_from_a_wider_table_do_no_harm(visitor, rng):
    visitor.open("data", {"data": "wine"})
    visitor.open("fit", {"k": 6, "family": "VEV", "view.x": 9, "view.y": 12})
    visitor.open("predict", {"given": "11.12", "view.target": 10})
    visitor.open("em", {"em.k": 9, "em.family": "EVE"})
    visitor.open("data").change("columns", ["alcohol"])
    assert len(list(walk(visitor))) > 30
    visitor.upload(TABLES["five rows"](rng))
    assert len(list(walk(visitor))) > 30
