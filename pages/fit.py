"""The best mixture for the data, its rivals, and how far to trust it."""

from gmm_ui import controls, shell
from gmm_ui.panels import export, fit_details, model_choice, trust

shell.enter()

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
        fit_details.parameters(findings)
    case "profiles":
        fit_details.profiles(findings)
    case "marginals":
        fit_details.marginals(findings)
    case "pairs":
        fit_details.pairs(findings)
    case "rows":
        fit_details.doubtful_rows(findings, view)
    case "candidates":
        model_choice.candidates_table(findings)
    case "trust":
        trust.intervals(findings, view)
        trust.one_more(findings)
    case "export":
        export.downloads(findings, view)
