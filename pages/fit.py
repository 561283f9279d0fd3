"""The best mixture for the data, its rivals, and how far to trust it."""

from gmm_ui.panels import controls
from gmm_ui.shell import navigation
from gmm_ui.views.fit import details, export, model_choice, trust

navigation.enter()

TABS = {
    "model": "Model",
    "parameters": "Parameters",
    "profiles": "Profiles",
    "marginals": "Each column",
    "pairs": "Pairs",
    "rows": "Doubtful rows",
    "candidates": "All candidates",
    "trust": "Trust",
    "export": "Export",
}

bar = controls.toolbar()
with bar:
    dataset = controls.data_picker()
result = model_choice.choose_with_preview(dataset)
with bar:
    model_choice.model_controls(result)
    view = controls.view_picker(dataset)

model_choice.answer(result)

match controls.tabs("fit.tab", TABS):
    case "model":
        model_choice.overview(result, view)
    case "parameters":
        details.parameters(result)
    case "profiles":
        details.profiles(result)
    case "marginals":
        details.marginals(result)
    case "pairs":
        details.pairs(result)
    case "rows":
        details.doubtful_rows(result, view)
    case "candidates":
        model_choice.candidates_table(result)
    case "trust":
        trust.intervals(result, view)
        trust.one_more(result)
    case "export":
        export.downloads(result, view)
