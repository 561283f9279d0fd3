"""The sentences and tables on groups that the page, the report and the command share."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from gmm_core.analysis.agreement import Agreement
from gmm_core.errors import DataError
from gmm_core.groups.cutoffs import RESAMPLES, CutoffIntervals, errors_at
from gmm_core.groups.description import MIDDLE, Description
from gmm_core.groups.groups import Groups
from gmm_core.groups.outcomes import CONFIDENCE, Outcome, relate
from gmm_core.project.dataset import Dataset
from gmm_core.tables.names import heading
from gmm_core.tables.reading.cells.spellings import holds_its_end
from gmm_core.wording import LONGEST_QUOTE, counted, listed, quoted
from gmm_ui.escaping import apart
from gmm_ui.formatting import digits, percent, span, value

SHARE_KEY = (
    f"The model's shares, which count a doubtful row in part. With {CONFIDENCE:.0%} intervals, "
    f"from {RESAMPLES} resamples of the rows."
)
OUTCOME_KEY = (
    f"With {CONFIDENCE:.0%} intervals. The estimates and the test are corrected for rows that "
    "may be in the wrong group (the BCH method)."
)

Rows = list[list[str]]

_CHANCE = 0.05
_ROWS_FOR_A_SPREAD = 1_000
_NEARLY_ALL = 0.95  # of a group are zero, or are not; its median then says more than that share


def bridge(components: int, groups: Groups) -> str:
    """How the Fit page's answer and the Groups page's relate."""
    both = f"The density takes {counted(components, 'bell-shaped component')}, and the rows "
    both += "are one population" if groups.n_groups == 1 else f"are in {groups.n_groups} groups"
    if components > groups.n_groups:
        return f"{both}: one takes several components if it is skewed, or has parts that blend."
    if components < groups.n_groups:
        return f"{both}: one component can cover several groups."
    return f"{both}."


def background_sentence(dataset: Dataset, groups: Groups) -> str:
    weights = groups.row_weights[groups.labels < 0]
    if not (rows := round(float(weights.sum())) if dataset.is_tally else np.count_nonzero(weights)):
        return ""
    return (
        f"Background, which lies far from every group and is in none: {counted(int(rows), 'row')}."
    )


def size_of(dataset: Dataset, description: Description, group: int) -> str:
    rows = (description.sizes if dataset.is_tally else description.rows)[group]
    weighted = " by weight" * bool(dataset.spec.weight and not dataset.is_tally)
    return f"{counted(round(rows), 'row')} ({percent(description.shares[group])}{weighted})"


def quoted_columns(dataset: Dataset) -> list[str]:
    """Long ones keep the words in which they differ."""
    return [*map(quoted, apart(dataset.features.columns, LONGEST_QUOTE))]


def distinction(dataset: Dataset, description: Description, group: int) -> str:
    """What sets a group apart."""
    if len(description.sizes) == 1:
        return ""
    titles = quoted_columns(dataset)
    traits = [_trait(dataset, description, group, j, titles[j]) for j in description.traits(group)]
    if not traits:
        for j in description.between_others(group)[:1]:
            middle = value_text(dataset, description.columns[j], description.quantiles[group, j, 1])
            return f"Between the others in {titles[j]} (median {middle})."
        if contrast := description.contrasts[group]:
            side = "Higher" if contrast.is_higher else "Lower"
            return (
                f"{side} {titles[contrast.column]} for its {titles[contrast.given]} than the rest."
            )
        return "It is neither high nor low in any one column."
    text = listed(traits)
    return f"{text[0].upper()}{text[1:]} than the rest."


def _trait(dataset: Dataset, description: Description, group: int, j: int, title: str) -> str:
    """By the medians, or by shares where those say little."""
    cell = partial(value_text, dataset, description.columns[j])
    own, rest = description.quantiles[group, j, 1], description.others[group, j]
    if description.is_yes_no(j) or own == rest:
        here, elsewhere = map(percent, description.marked[:, group, j])
        contrast = f"{here} are {_having(dataset, description, j)}, against {elsewhere}"
    else:
        contrast = f"median {cell(own)} against {cell(rest)}"
    return f"{'higher' if description.standing[group, j] > 0.5 else 'lower'} {title} ({contrast})"


def _having(dataset: Dataset, description: Description, j: int) -> str:
    mark = value_text(dataset, description.columns[j], description.marks[j])
    return mark if description.is_yes_no(j) else "not 0"


def profile_cells(
    dataset: Dataset, description: Description, j: int, verb: str = "are "
) -> list[str]:
    """Each group's median in a column, or its share where medians say little."""
    medians, shares = description.quantiles[:, j, 1], description.marked[0, :, j]
    by_share = np.full(len(medians), description.is_yes_no(j))
    if description.marks[j] == 0 and not medians.all():
        by_share = np.abs(shares - 0.5) < _NEARLY_ALL - 0.5
    return [
        f"{percent(share)} {verb}{_having(dataset, description, j)}"
        if is_share
        else value_text(dataset, description.columns[j], median)
        for median, share, is_share in zip(medians, shares, by_share, strict=True)
    ]


def profile_rows(dataset: Dataset, groups: Groups, description: Description, most: int) -> Rows:
    """A header, the sizes, and then the columns from the one that separates the groups most."""
    every, units = range(groups.n_groups), dataset.source.table.units
    rows = [
        ["", *groups.model.titles],
        ["size", *(size_of(dataset, description, group) for group in every)],
    ]
    for j in description.ranking[:most]:
        name = description.columns[j]
        cell = partial(value_text, dataset, name)
        if description.is_yes_no(j):
            cells = profile_cells(dataset, description, j)
        else:
            cells = ["{1} ({0} to {2})".format(*map(cell, q)) for q in description.quantiles[:, j]]
        rows.append([heading(name, units.get(name)), *cells])
    return rows


def profile_key(description: Description, most: int) -> str:
    key = f"The median, and the range of the middle {MIDDLE[1] - MIDDLE[0]:.0%} of the rows."
    if any(map(description.is_yes_no, description.ranking[:most])):
        key += " Of a column with two values, a share."
    if description.sampled:
        key += f" From a sample of {description.sampled:,} rows."
    if len(description.columns) > most:
        key += f" These are the {most} of {len(description.columns)} columns that separate most."
    return key


def outcomes_of(dataset: Dataset, groups: Groups) -> Iterator[Outcome | str]:
    """For each, the outcome or else the reason why it cannot be compared."""
    for name in dataset.outcomes:
        try:
            yield relate(groups, dataset.source.table, name, dataset.is_tally)
        except DataError as error:
            yield str(error)


def outcome_sentence(outcome: Outcome, groups: Groups) -> str:
    name, titles = quoted(outcome.name), groups.model.titles
    chance = "p < 0.001" if outcome.p_value < 0.001 else f"p = {outcome.p_value:.3f}"
    chance += "; a rough test, as some counts are small" * outcome.is_sparse
    test = (
        f"(χ² = {outcome.statistic:,.1f} on {counted(outcome.freedom, 'degree')} of freedom, "
        f"{chance})"
    )
    limits = ""
    if outcome.at_limits:
        cells = counted(outcome.at_limits, "cell")
        limits = f" It has {cells} at a limit, each taken at its expected value beyond that."
    if outcome.p_value > _CHANCE:
        return (
            f"{name} differs between the groups no more than chance would make it {test}." + limits
        )
    which = int(np.ptp(outcome.estimates, axis=0).argmax())
    estimates = outcome.estimates[:, which]
    ends = (
        f"{_estimate(outcome, estimates[g])} in {quoted(titles[g])}"
        for g in np.argsort(estimates)[[0, -1]].tolist()
    )
    what = (
        "Its mean"
        if outcome.categories is None
        else f"The share of {quoted(outcome.categories[which])}"
    )
    return (
        f"{name} differs between the groups {test}. {what} runs from {' to '.join(ends)}." + limits
    )


def outcome_rows(outcome: Outcome, groups: Groups) -> Rows:
    rows = [["", *groups.model.titles]]
    for which, title in enumerate(outcome.categories or ["mean"]):
        parts = (outcome.estimates[:, which], *outcome.intervals[:, :, which])
        cells = [[_estimate(outcome, part[g]) for part in parts] for g in range(groups.n_groups)]
        rows.append([title, *(f"{middle} ({low} to {high})" for middle, low, high in cells)])
    return rows


def cross_rows(agreement: Agreement, groups: Groups) -> Rows:
    """The rows as they were assigned, with no correction."""
    table = agreement.table.reindex(range(groups.n_groups), fill_value=0).T
    counts = ([str(name), *(f"{n:,.0f}" for n in row)] for name, row in table.iterrows())
    return [["", *groups.model.titles], *counts]


def agreement_sentence(agreement: Agreement) -> str:
    return (
        "The counts are of rows by their likeliest group. The adjusted Rand index is "
        f"{agreement.adjusted_rand:z.2f}: it is 1 for the same grouping, and about 0 for "
        "unrelated ones."
    )


def share_rows(groups: Groups, intervals: CutoffIntervals) -> Rows:
    cells = (
        f"{s:.1%} ({low:.1%} to {high:.1%})"
        for s, low, high in zip(groups.shares, *intervals.shares, strict=True)
    )
    return [["", *groups.model.titles], ["share", *cells]]


def cutoff_sentences(groups: Groups, intervals: CutoffIntervals) -> list[str]:
    if len(groups.cutoffs) != groups.n_groups - 1:
        return ["One group lies within another, so no single cut-off parts them."]
    sentences = []
    for border, cutoff in enumerate(groups.cutoffs.tolist()):
        lower, upper = map(quoted, groups.model.titles[border : border + 2])
        low, high = intervals.cutoffs[:, border]
        sure = (
            "its place is unsure"
            if np.isnan(low)
            else f"{CONFIDENCE:.0%} interval {span(low, high)}"
        )
        place = digits(cutoff, min(abs(cutoff), 10 * (high - low)) if high > low else None)
        sentences.append(
            f"The cut-off between {lower} and {upper} is {place} ({sure}). "
            f"{error_sentence(groups, border, cutoff)}"
        )
    return sentences


def error_sentence(groups: Groups, border: int, cutoff: float) -> str:
    errors, titles = errors_at(groups.model, border, cutoff), groups.model.titles
    lower, upper = (
        listed([*map(quoted, part)]) for part in (titles[: border + 1], titles[border + 1 :])
    )
    return (
        f"By the model, {_rate(errors.too_high)} of {lower} lie above it and "
        f"{_rate(errors.too_low)} of "
        f"{upper} below it, so {_rate(errors.overall)} of all rows are misplaced."
    )


def _rate(share: float) -> str:
    return "under 0.1%" if share < 0.001 else f"{share:.1%}"


def _estimate(outcome: Outcome, estimate: float) -> str:
    if outcome.categories is not None:
        return percent(estimate)
    return digits(estimate, 10 * float(np.nanmin(np.ptp(outcome.intervals, axis=0))))


def value_text(dataset: Dataset, column: str, number: float) -> str:
    """As a cell would give it: the word of a yes or no, or a number with any sign of a limit."""
    words = dataset.source.table.words(column)
    if len(words) == 2 and number in words:
        return quoted(words[number])
    cells = dataset.frame[column]
    spread = np.nan_to_num(cells.iloc[:: len(cells) // _ROWS_FOR_A_SPREAD + 1].std())
    return limit_sign(dataset, column, number) + value(number, float(spread))


def limit_sign(dataset: Dataset, column: str, number: float) -> str:
    """A quantile that falls on a typed limit is only known to lie at it or beyond."""
    if (ends := dataset.source.table.intervals.get(column)) is None:
        return ""
    for side, signs in ((1, "<≤"), (0, ">≥")):
        if (at_limit := (ends[:, side] == number) & np.isinf(ends[:, 1 - side])).any():
            typed = dataset.source.table.unreadable.get(column, {}).get(int(at_limit.argmax()), "")
            return signs[holds_its_end(typed) or bool((dataset.frame[column] == number).any())]
    return ""
