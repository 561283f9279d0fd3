"""The chapters in their order, and the page around them."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

from gmm_ui.canvas.mount import mount
from gmm_ui.charts import palette
from gmm_ui.glossary import TERMS, explained
from gmm_ui.panels import controls
from gmm_ui.session import settings
from gmm_ui.shell import navigation
from gmm_ui.views.learn import by_hand, fitting, real_data
from gmm_ui.views.learn.pictures import PRESENT
from gmm_ui.views.learn.questions import Question, ask, solved
from gmm_ui.views.learn.worksheet import worksheet


class Chapter(NamedTuple):
    title: str
    picture: Callable[[], Question]


# Each has its prose in text/, under the same key.
CHAPTERS = {
    "bayes": Chapter("Bayes' rule", by_hand.bayes),
    "gaussian": Chapter("One Gaussian", by_hand.gaussian),
    "mixture": Chapter("Mixtures and the hidden cause", by_hand.mixture),
    "posterior": Chapter("Which component was it?", by_hand.posterior),
    "prediction": Chapter("Prediction", by_hand.prediction),
    "sampling": Chapter("Sampling", by_hand.sampling),
    "likelihood": Chapter("No formula for the best fit", fitting.likelihood),
    "em": Chapter("EM, step by step", fitting.em),
    "bound": Chapter("Why EM climbs", fitting.bound),
    "traps": Chapter("Where EM goes wrong", fitting.traps),
    "kmeans": Chapter("k-means as a limit", fitting.kmeans),
    "kernels": Chapter("Kernel densities", real_data.kernels),
    "choosing": Chapter("Choosing K", real_data.choosing),
    "bayesian": Chapter("The Bayesian mixture", real_data.bayesian),
    "groups": Chapter("Components and groups", real_data.groups),
    "latent": Chapter("The latent space", real_data.latent),
}
APPENDICES = {"glossary": "Glossary", "worksheet": "Worksheet"}

_FOLDER = Path(__file__).parent
_CHAPTER = "learn.chapter"
_TITLES = {key: f"{n + 1}. {chapter.title}" for n, (key, chapter) in enumerate(CHAPTERS.items())}


def show() -> None:
    key = settings.choice(_CHAPTER, CHAPTERS | APPENDICES, next(iter(CHAPTERS)))
    presenting = key in CHAPTERS and settings.flag(PRESENT)
    st.html(_FOLDER / ("presenter.css" if presenting else "course.css"))
    with controls.row(key="chapter head"):
        st.subheader((_TITLES | APPENDICES)[key], anchor=False, width="stretch")
        contents = st.container(width="content", key="contents")
        if presenting:
            _neighbours(key)
        if key in CHAPTERS:
            controls.toggle("Present", PRESENT)
    if key == "glossary":
        _glossary()
    elif key == "worksheet":
        worksheet()
    elif presenting:
        CHAPTERS[key].picture()
    else:
        _chapter(key)
    # Last, so that it has the tick for an answer just given.
    with contents:
        data = {
            "chapters": list(_TITLES.items()),
            "appendices": list(APPENDICES.items()),
            "current": key,
            "asked": settings.is_set(_CHAPTER),
            "solved": sorted(solved()),
        }
        mount(_FOLDER / "contents.js", data, _receive)


def prose(key: str) -> str:
    text = (_FOLDER / "text" / f"{key}.md").read_text("utf-8")
    return re.sub(r"\\c(\d)", lambda k: rf"\textcolor{{{palette.colour(int(k[1]) - 1)}}}", text)


def _chapter(key: str) -> None:
    picture, words = st.container(key="chapter").columns([2, 1], gap="medium")
    with words, st.container(key=f"prose {key}"):
        main, *asides = prose(key).split("\n## ")
        st.markdown(explained(main), unsafe_allow_html=True)
        for title, text in (aside.split("\n", 1) for aside in asides):
            st.expander(title).markdown(explained(text), unsafe_allow_html=True)
    with picture:
        question = CHAPTERS[key].picture()
    with words:
        ask(key, question)
        with st.container(horizontal=True):
            _neighbours(key)
        if key == list(CHAPTERS)[-1]:
            st.page_link(navigation.page("data"), label="Bring a table", icon=":material/upload:")


def _neighbours(key: str) -> None:
    keys = list(CHAPTERS)
    at = keys.index(key)
    if at:
        st.button("Back", on_click=_open, args=(keys[at - 1],), icon=":material/arrow_back:")
    if at + 1 < len(keys):
        label = "Next" if settings.flag(PRESENT) else f"Next: {CHAPTERS[keys[at + 1]].title}"
        st.button(label, "next chapter", on_click=_open, args=(keys[at + 1],), type="primary")


def _glossary() -> None:
    terms = sorted(TERMS.values(), key=lambda term: term.name.lower())
    with st.container(key="glossary"):
        st.markdown("\n\n".join(f"**{term.name}**  \n{term.meaning}" for term in terms))


def _open(key: str) -> None:
    """Each chapter starts on the picture that its text describes."""
    settings.take(lambda name: name.startswith("learn.") and name != PRESENT)
    settings.put(_CHAPTER, key)


def _receive(event: dict[str, Any]) -> None:
    if event["chapter"] in CHAPTERS | APPENDICES:
        _open(event["chapter"])
