"""The best mixture for the data, its rivals, and how far to trust it."""

from gmm_ui.panels import controls, result_files
from gmm_ui.shell import navigation
from gmm_ui.views.fit import details, model_choice, paper_table, trust

navigation.enter()

TABS = {
    "model": "Model",
    "parameters": "Parameters",
    "profiles": "Profiles",
    "marginals": "Each column",
    "pairs": "Pairs",
    "rows": "Doubtful rows",
    "candidates": "All candidates",
    "table": "Table for a paper",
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
        model_choice.link_to_groups(result)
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
    case "table":
        paper_table.show(result)
    case "trust":
        trust.intervals(result, view)
        trust.one_more(result)
    case "export":
        result_files.downloads(result, view)

navigation.next_step("fit")
