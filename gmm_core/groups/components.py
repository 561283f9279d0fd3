"""Finding the components that groups are made of: start with too many, and remove one at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gmm_core.arrays import Floats, Mask
from gmm_core.fitting.budget import BUDGET, Round
from gmm_core.fitting.split_merge import additions, insertions, reductions, splits
from gmm_core.fitting.starts import varied_starts
from gmm_core.groups.search_data import FEW_COLUMNS, SearchData
from gmm_core.groups.shrinkage import Shrinkage
from gmm_core.kernel.batch import MixtureBatch, gaussian_terms
from gmm_core.kernel.scoring import scores
from gmm_core.limits import MAX_COMPONENTS
from gmm_core.preparation.training import TrainingData
from gmm_core.preparation.valleys import valleys

_EFFORT = BUDGET.groups
_ROWS_FOR_A_START = 4
_FEWEST_ROWS = 1.5  # a component with fewer has emptied
_FIRST_STRENGTH = 1.0  # times the cube of half the columns: wide starts must share a shape
# Real groups are never quite Gaussian, and their misfit grows with the rows and the columns, as a
# real difference does not. Past three columns, a component with a shape of its own must therefore
# gain this much for each row and column, times the root of its share. In fewer, such pieces are
# seen to touch, and merged.
_MISFIT = 0.12
_RARE = 0.05  # of the rows; the first sample has enough of any larger component to split it
_HIDING = 0.25  # of the rows; one or two such components are split by the later moves
_CHANCE = 0.5  # for each further column: what a few rows gain in the direction that suits them


@dataclass(frozen=True, eq=False)
class Components:
    prior: Shrinkage
    model: MixtureBatch
    evidence: float

    @property
    def count(self) -> int:
        return self.model.n_components

    def penalised_evidence(self, charge: float) -> float:
        """The evidence, less what chance and misfit could explain. Few rows have little misfit."""
        chance = _CHANCE * max(self.prior.size - FEW_COLUMNS, 0) * self.count
        return self.evidence - charge * float(np.sqrt(self.model.weights).sum()) - chance


def find_components(
    data: TrainingData, search_data: SearchData, rng: np.random.Generator, least: int = 1
) -> Components:
    """The best count that is at least `least`, on rows that are complete and untied."""
    # Stretched starts go apart from the others, as they call for a prior of another shape.
    views = [None, stretch.matrix] if (stretch := data.stretch) else [None]
    # On few rows, the means of many idle columns can cost more than plain valleys gain.
    least = max(least, min(stretch.peaks, _EFFORT.starts[0]) if stretch else 1)
    most = int(max(min(data.total // _ROWS_FOR_A_START, MAX_COMPONENTS), least))
    stages: dict[Components, Floats | None] = {}  # with the view that each came from
    for start in _EFFORT.starts_in_few_columns if search_data.has_few_columns else _EFFORT.starts:
        count = max(min(start, most), least)
        for view in views:
            stages |= dict.fromkeys(_descend(data, search_data, view, count, least, rng), view)
        charge = _misfit_charge(max(stages, key=lambda stage: stage.evidence))
        best = max(stages, key=lambda stage: stage.penalised_evidence(charge))
        is_crowded = best.count >= _EFFORT.crowded * start
        if start >= most or not (
            is_crowded or best.model.weights[0] @ _with_valleys(best) > _HIDING
        ):
            break
        views = [stages[best]]
    return _improved(best, charge, range(least, most + 1), rng)


def _with_valleys(found: Components) -> Mask:
    """The components whose rows have valleys along their length, and so are several groups."""
    data, (_, means, covariances) = found.prior.data, (part[0] for part in found.model)
    spectra, axes = np.linalg.eigh(covariances)
    directions = axes[..., -1] / np.sqrt(spectra[:, -1:])
    lines = directions @ data.columns - np.vecdot(directions, means)[:, None]
    owners = scores(data.blocks, gaussian_terms(found.model)).component
    lines[owners != np.arange(found.count)[:, None]] = np.nan
    return valleys(lines, data.row_weights, np.zeros(found.count)).sure


def _improved(
    best: Components, charge: float, counts: range, rng: np.random.Generator
) -> Components:
    if (settled := refit(best.prior, best.model, (), _EFFORT.settling)).count in counts:
        best = settled
    for _ in range(_EFFORT.most_moves):
        bar = best.penalised_evidence(charge) + _EFFORT.real_gain
        trials = (trial for trial in _neighbours(best, rng) if trial.count in counts)
        better = next((t for t in trials if t.penalised_evidence(charge) > bar), None)
        if better is None:
            break
        best = better
    return best


def on_more_rows(found: Components, data: TrainingData, rng: np.random.Generator) -> Components:
    """Refitted, and with any rare groups that the first rows could only take for background."""
    best = refit(replace(found.prior, data=data), found.model, (), _EFFORT.settling)
    for _ in range(min(_EFFORT.most_rare_groups, MAX_COMPONENTS - best.count)):
        several = np.flatnonzero(_with_valleys(best) & (best.model.weights[0] < _RARE))
        if len(several):
            trials = splits(best.model, several, None, rng)
        else:
            trials = insertions(best.model, data, _EFFORT.models, rng)
        trial = refit(
            best.prior.for_new_means(), trials, _EFFORT.after_removing, _EFFORT.on_the_way
        )
        gained, rows = trial.evidence - best.evidence, trial.model.weights[0, -1] * data.total
        # A rare group is far from the others: each of its rows gains much, or was background.
        freed = (best.prior.background - trial.prior.background) * data.total
        is_far = gained > _EFFORT.rare_gain * rows or freed > rows / 2
        # Halving three groups in a row gains little, but opens the way to the next split.
        is_kept = len(several) or (is_far and gained > _EFFORT.rare_evidence)
        if trial.count <= best.count or not is_kept:
            break
        best = trial
    return best


def refit(
    prior: Shrinkage, models: MixtureBatch, schedule: Sequence[Round], most_steps: int
) -> Components:
    """The best of some models, refitted together with the prior."""
    for round_ in schedule:
        for _ in range(round_.steps):
            models = prior.m_step(counts := prior.e_step(models))
        models = models.pick(np.argsort(-prior.evidence(counts))[: round_.survivors])
    evidence = -np.inf
    for step in range(most_steps):
        counts = prior.e_step(models)
        if not (live := counts.rows[0] > _FEWEST_ROWS).all() and live.any() and len(live) > 1:
            counts = prior.e_step(MixtureBatch(*(part[:, live] for part in prior.m_step(counts))))
        if step % _EFFORT.steps_between_tunings == 0:
            prior = prior.retuned(counts)
        models = prior.m_step(counts)
        before, evidence = evidence, float(prior.evidence(counts)[0])
        if abs(evidence - before) < _EFFORT.tolerance:
            break
    return Components(prior, models, evidence)


def _descend(
    data: TrainingData,
    search_data: SearchData,
    view: Floats | None,
    count: int,
    least: int,
    rng: np.random.Generator,
) -> list[Components]:
    starts = varied_starts(data, count, _EFFORT.models if view is None else 1, rng, view)
    starts = starts._replace(covariances=starts.covariances + np.diag(search_data.blur))
    shape = search_data.yes_no.of_others(starts.means, starts.pooled()[0])[1]
    strength = _FIRST_STRENGTH * (max(len(shape), 1) / 2) ** 3
    shape = shape + 1e-3 * np.eye(len(shape))
    blur = search_data.blur[search_data.yes_no.others]
    prior = Shrinkage(
        data, shape, strength, search_data.with_flags.ratings, search_data.yes_no, blur
    )
    path = [refit(prior, starts, _EFFORT.opening, _EFFORT.opening_steps)]
    while path[-1].count > least:
        prior, model = path[-1].prior, path[-1].model
        trials = reductions(model, _EFFORT.models)
        path.append(refit(prior, trials, _EFFORT.after_removing, _EFFORT.on_the_way))
    if path[0].count < least:
        return [Components(prior, prior.m_step(prior.e_step(starts.pick([0]))), -np.inf)]
    return [stage for stage in path if stage.count >= least]


def _misfit_charge(finest: Components) -> float:
    """Components that share one shape show no misfit, and pay nothing."""
    prior = finest.prior
    own_shape = prior.size / (prior.size + prior.strength)
    return _MISFIT * prior.data.total * max(prior.size - FEW_COLUMNS, 0) * own_shape


def _neighbours(best: Components, rng: np.random.Generator) -> Iterator[Components]:
    """One component fewer, one more, one moved, and as many from fresh starts."""
    prior, data, steps = best.prior, best.prior.data, _EFFORT.settling

    def fewer(stage: Components) -> Components:
        trials = reductions(stage.model, 2 * _EFFORT.models)
        return refit(stage.prior, trials, _EFFORT.after_removing, steps)

    if best.count > 1:
        yield fewer(best)
    trials = additions(best.model, data, BUDGET.search.moves + best.count // 2, rng)
    yield (more := refit(prior.for_new_means(), trials, _EFFORT.after_adding, steps))
    if more.count > 1:
        yield fewer(more)
    if 1 < best.count <= _EFFORT.starts[0]:
        trials = varied_starts(data, best.count, BUDGET.search.moves, rng, None)
        yield refit(prior, trials, _EFFORT.after_adding, steps)
