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
findings = model_choice.choose_with_preview(dataset)
with bar:
    model_choice.model_controls(findings)
    view = controls.view_picker(dataset)

model_choice.answer(findings)

match controls.tabs("fit.tab", TABS):
    case "model":
        model_choice.overview(findings, view)
    case "parameters":
        details.parameters(findings)
    case "profiles":
        details.profiles(findings)
    case "marginals":
        details.marginals(findings)
    case "pairs":
        details.pairs(findings)
    case "rows":
        details.doubtful_rows(findings, view)
    case "candidates":
        model_choice.candidates_table(findings)
    case "trust":
        trust.intervals(findings, view)
        trust.one_more(findings)
    case "export":
        export.downloads(findings, view)
