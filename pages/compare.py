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
comparison = choices.choose(dataset, bar)
with bar:
    view = controls.view_picker(comparison.dataset)

choices.headline(comparison)

match controls.tabs("compare.tab", TABS):
    case "fits":
        sections.side_by_side(comparison, view)
    case "labels":
        sections.labels(comparison)
    case "parameters":
        sections.parameters(comparison)
    case "heldout":
        sections.prediction(comparison)
    case "rows":
        sections.differing_rows(comparison, view)
    case "seeds":
        sections.steadiness(comparison)

navigation.next_step("compare")
