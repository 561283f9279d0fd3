"""The chapters on using mixtures. Each draws its picture, and gives its question."""

from dataclasses import replace
from typing import get_args

import numpy as np
import streamlit as st

from gmm_core.analysis.agreement import cross
from gmm_core.analysis.comparison import Textbook
from gmm_core.analysis.latent import Verdict
from gmm_core.analysis.projection import usual_view
from gmm_core.analysis.textbook import TEXTBOOK_SEED
from gmm_core.density.estimate import Smoothing
from gmm_core.density.views import of_some_rows, peaks
from gmm_core.fitting.bayesian.variational import IN_USE
from gmm_core.fitting.runs import Algorithm
from gmm_core.project.dataset import Dataset
from gmm_core.project.route import group_dataset
from gmm_core.project.specs import ModelSpec
from gmm_core.selection.criteria import CRITERIA
from gmm_core.wording import counted
from gmm_ui.charts import normality
from gmm_ui.charts.code_sets import CodeSet, check_rows
from gmm_ui.charts.columns import offered_columns
from gmm_ui.charts.criteria import criteria_figure
from gmm_ui.charts.density_plots import Layers, large_figure
from gmm_ui.charts.estimates import Axis, Plotter
from gmm_ui.charts.kernels import kernels_figure
from gmm_ui.charts.mixtures import Shown, fit_figure
from gmm_ui.panels import controls
from gmm_ui.panels.agreement import label_tables, textbook_fits
from gmm_ui.panels.player.runs import runs_of
from gmm_ui.panels.player.scenes import SCENES
from gmm_ui.session import models
from gmm_ui.session.cache import cache_for, cached
from gmm_ui.session.given import as_given, example_dataset
from gmm_ui.session.waiting import working
from gmm_ui.views.learn.fitting import played
from gmm_ui.views.learn.pictures import HEIGHT, case, chart, type_size
from gmm_ui.views.learn.questions import Question

_FACTORS = (0.1, 0.2, 0.5, 1, 2, 3, 5)
_ALL = "all"
_CROSSED = ("species", "island", "sex")


def kernels() -> Question:
    dataset = example_dataset("penguins")
    rows = len(dataset.fitted)
    bill, _, flipper, _ = map(Axis, offered_columns(dataset))
    cases = {"bumps": "Bumps", "sex": "By sex", "species": "By species", "pair": "A pair"}
    with controls.toolbar():
        shown = case(cases)
        factor = controls.slider("Bandwidth factor", "learn.factor", _FACTORS, 1, width=150)
        if shown == "bumps":
            count = controls.slider("Rows", "learn.rows", (1, 3, 10, 30, 100, rows), 10, width=150)
    split = {"bumps": None, "sex": "sex"}.get(shown, "species")
    plotter = Plotter(dataset, Smoothing(factor=factor), split, len(dataset.rows))
    plot = plotter.plot([flipper, bill] if shown == "pair" else [flipper])
    sentence = f"All the rows together show {counted(len(peaks(plot.whole)), 'clear peak')}."
    if shown == "bumps":
        figure = kernels_figure(plot.whole, of_some_rows(plot.whole, int(count)), stacked=True)
    else:
        figure = large_figure(plot, Layers(histogram=False, marginals=False))
    chart(figure, "kernels", f"The density of the penguins' flipper lengths. {sentence}")
    controls.note(sentence, dataset.source.about)
    lengths = dataset.frame[flipper.column.source]
    longest = str(lengths.groupby(dataset.frame["species"]).mean().idxmax())
    wide = Plotter(dataset, Smoothing(factor=_FACTORS[-1]), None, len(dataset.rows))
    return Question(
        f"Set the bandwidth factor to {_FACTORS[-1]}. How many peaks does the flipper length keep?",
        len(peaks(wide.estimate([flipper]))),
        "Move the slider all the way, and look at the sum over all rows.",
        f"The {longest}s are still there, but so wide a kernel hides them.",
        0,
    )


def choosing() -> Question:
    dataset = example_dataset("penguins")
    with working("Comparing models"):
        ranking = models.result_of(dataset, ModelSpec()).ranking
    with controls.toolbar():
        criterion = case({name: name.upper() for name in CRITERIA})
        counts = sorted({candidate.n_components for candidate in ranking.candidates})
        count = int(controls.slider("K", "learn.k", counts, 2, width=240))
    chosen, best = ranking.best(criterion, [count]), ranking.best(criterion)
    gap = chosen.value(criterion) - best.value(criterion)
    place = "is the lowest" if chosen is best else f"is {gap:,.1f} above the lowest"
    name, code = criterion.upper(), chosen.family.code
    sentence = f"At K = {count} the best family is {code}. Its {name} {place}."
    left, right = st.columns(2)
    with left:
        view = usual_view(dataset.names, dataset.training)
        alt = f"The penguins' bills, under {counted(count, 'component')}."
        chart(fit_figure(dataset, Shown.of(chosen.mixture), view), "fit", alt)
    with right:
        scores = criteria_figure(
            ranking.candidates, criterion, chosen.key, int(HEIGHT / type_size())
        )
        chart(scores, "criteria", f"Every model's score, by K. {sentence}")
    controls.note(sentence, "The picture shows two of the four columns.")
    return Question(
        "How many components does ICL choose?",
        ranking.best("icl").n_components,
        "Choose ICL, and move K until the ring is on the lowest point.",
        f"BIC chooses {ranking.best('bic').n_components}, and there are "
        f"{dataset.frame['species'].nunique()} species.",
        0,
    )


def bayesian() -> Question:
    with controls.toolbar():
        shown = case({"em": "Maximum likelihood", "bayes": "Bayesian", "penguins": "Penguins"})
        if shown == "penguins":
            seed = controls.integer("Seed", "learn.seed", 0, 9_999, TEXTBOOK_SEED, width=130)
    if shown == "penguins":
        _textbook_tables(seed)
    else:
        played("many", shown, Algorithm("bayes") if shown == "bayes" else None)
    scene = SCENES["many"]
    plan = replace(scene.plan(), show="bayes", algorithm=Algorithm("bayes"))
    (run,) = runs_of(example_dataset(scene.data), plan).values()
    return Question(
        f"Of its {plan.components} components, how many does the Bayesian run keep?",
        int((run.frames[-1].counts >= IN_USE).sum()),
        "Choose Bayesian, and play to the end.",
        "The others are still in the model, but with no rows.",
        0,
    )


def groups() -> Question:
    dataset = example_dataset("moons")
    with working("Looking for groups"):
        found = group_dataset(dataset, ModelSpec(), cache_for(True).get_or_compute)
    mixture, membership = found.model.mixture, found.model.membership
    merged = case({"components": "Components", "groups": "Groups"}) == "groups"
    shown = Shown(mixture, membership.tolist()) if merged else Shown.of(mixture)
    figure = fit_figure(dataset, shown, usual_view(dataset.names, dataset.training))
    sentence = found.sentence if merged else f"This takes {counted(len(membership), 'component')}."
    chart(figure.update_layout(showlegend=False), "moons", f"Two crescents of rows. {sentence}")
    controls.note(sentence, "Each component carries its group's number." * merged)
    return Question(
        "How many components make up group 1?",
        int((membership == 0).sum()),
        "Choose Groups, and count the ellipses numbered 1.",
        f"Counting components would have reported {len(membership)} groups, not {found.n_groups}.",
        0,
    )


def latent() -> Question:
    with controls.toolbar():
        shown = case({"each": "Each dimension", "covariance": "Covariance", "joint": "Jointly"})
        sets = {"vae-sampled": "Digits' codes", "plusminus": "y = ±x"}
        key, digit = controls.segments("Data", "learn.data", sets), _ALL
        if key != "plusminus":
            options = {_ALL: "All"} | {str(n): str(n) for n in range(10)}
            digit = controls.select("Digit", "learn.digit", options, width=90)
    with working("Testing for normality"):
        overall, codes = (_codes(as_given(example_dataset(key)), d) for d in (_ALL, digit))
        trick = _codes(as_given(example_dataset("plusminus")), _ALL).report
    slot, dimensions = int(digit != _ALL), range(len(overall.report.names))
    if shown == "each":
        name = f"digit {digit}" if slot else "all rows"
        figure = normality.densities_figure(
            [(name, slot, codes)], overall, dimensions, type_size() == 1
        )
    elif shown == "covariance":
        figure = normality.covariance_figure(codes.report, overall.report, dimensions, True)
    else:
        figure = normality.joint_figure(slot, codes, overall, HEIGHT)
    verdict = f"The joint tests' verdict on these rows: {codes.report.verdict}."
    chart(figure, "latent", f"{sets[key]}, against the standard normal. {verdict}")
    controls.note(verdict * (shown == "joint"), example_dataset(key).source.about)
    return Question(
        "What do the joint tests say of y = ±x?",
        trick.verdict,
        "Choose that data, and then Jointly.",
        "Knowing x fixes y up to its sign, so the rows lie on a cross and not in a round cloud.",
        options=get_args(Verdict),
    )


def _textbook_tables(seed: int) -> None:
    dataset = as_given(example_dataset("penguins"))
    with working("Running scikit-learn"):
        fits = textbook_fits(dataset, Textbook(3, 9, seed), dataset.labels)
    labels = dataset.frame.iloc[fits.positions]
    for title, side in (("Maximum likelihood", fits.likelihood), ("Bayesian", fits.bayesian)):
        crossed = {name: cross(side.components, labels[name], None) for name in _CROSSED}
        label_tables(f"{title}: {counted(len(side.in_use), 'component')}", crossed)
    controls.note("Each row of a table is a component, numbered from 0 as scikit-learn does.")


@cached
def _codes(dataset: Dataset, digit: str) -> CodeSet:
    if digit == _ALL:
        return check_rows(dataset, np.arange(len(dataset.rows)))
    members = np.flatnonzero(dataset.frame["digit"] == int(digit))
    return check_rows(dataset, members, _codes(dataset, _ALL).report)
