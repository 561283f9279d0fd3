"""The maximum-likelihood mixture beside a Bayesian one."""

from gmm_ui import controls, shell
from gmm_ui.panels import comparing, comparison_views

shell.enter()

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
contest = comparing.choose(dataset, bar)
with bar:
    view = controls.view_picker(dataset)

comparing.headline(contest)

match controls.tabs("compare.tab", TABS):
    case "fits":
        comparison_views.side_by_side(contest, view)
    case "labels":
        comparison_views.labels(contest)
    case "parameters":
        comparison_views.parameters(contest)
    case "heldout":
        comparison_views.prediction(contest)
    case "rows":
        comparison_views.differing_rows(contest, view)
    case "seeds":
        comparison_views.steadiness(contest)
