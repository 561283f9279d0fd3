"""Is this set of vectors standard normal?"""

from gmm_ui import controls, shell
from gmm_ui.panels import latent_choices as choices
from gmm_ui.panels import latent_digits, latent_verdict, latent_views
from gmm_ui.waiting import working

shell.enter()

TABS = {
    "densities": "Each dimension",
    "quantiles": "Q-Q plots",
    "covariance": "Covariance",
    "joint": "Joint tests",
    "labels": "Each label",
    "scores": "Held-out",
    "digits": "Digits",
}

with controls.toolbar():
    dataset = controls.data_picker()
    bar = controls.toolbar()
    choices.example_offers()

with working("Testing for normality"):
    overall = choices.checked(dataset, choices.Side())
latent_verdict.headline(dataset, overall)

match tab := controls.tabs("latent.tab", TABS):
    case "scores":
        latent_views.held_out(dataset, overall)
    case "digits":
        latent_digits.digits(dataset)
    case _:
        with bar:
            label = choices.label_picker(dataset)
            sides = choices.sides_picker(dataset, None if tab == "labels" else label)
            count = 0 if tab == "joint" else len(overall.report.names)
            dimensions = choices.dimensions_picker(count, offer_all=tab == "covariance")
            rescaled = choices.scale_picker(overall)
        if tab == "labels":
            latent_views.each_label(dataset, label, dimensions, rescaled)
        else:
            latent_views.side_by_side(dataset, tab, sides, dimensions, rescaled)
