"""The maximum-likelihood mixture beside a Bayesian one."""

from gmm_ui.panels import controls
from gmm_ui.shell import navigation
from gmm_ui.views.compare import choices, sections

navigation.enter()

TABS = {
    "fits": "Side by side",
    "labels": "Against the labels",
    "parameters": "Parameters",
    "heldout": "On new rows",
    "rows": "Where they differ",
    "seeds": "Seeds and priors",
}

bar = controls.toolbar()
with bar:
    dataset = controls.data_picker()
contest = choices.choose(dataset, bar)
with bar:
    view = controls.view_picker(dataset)

choices.headline(contest)

match controls.tabs("compare.tab", TABS):
    case "fits":
        sections.side_by_side(contest, view)
    case "labels":
        sections.labels(contest)
    case "parameters":
        sections.parameters(contest)
    case "heldout":
        sections.prediction(contest)
    case "rows":
        sections.differing_rows(contest, view)
    case "seeds":
        sections.steadiness(contest)
