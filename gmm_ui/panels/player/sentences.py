"""One sentence on how a run ends."""

import numpy as np

from gmm_core.fitting.bayesian.variational import IN_USE
from gmm_core.fitting.runs import Run, has_collapsed
from gmm_core.project.dataset import Dataset
from gmm_core.wording import counted
from gmm_ui.panels.player.playing import Playback

KEYS = (
    "Keys: space plays, ← and → step, F fills the screen. A digit picks a mean, and Shift with "
    "an arrow moves it."
)

_SAME_OPTIMUM = 0.5  # in log-likelihood, per 10,000 rows on a larger table
_COMPARED_ROWS = 20_000


def outcome(playback: Playback) -> str:
    dataset, plan, ceiling = playback.dataset, playback.plan, playback.ceiling
    run, *others = playback.runs.values()
    last, training = run.frames[-1], dataset.training
    steps = counted(last.step, "step")
    moved = [move.step for move in plan.moves if move.step]
    since = f"After the move by hand at step {max(moved)}" if moved else "From this start"
    if plan.show == "bayes":
        kept = (last.counts >= IN_USE).sum()
        return f"{since}, the Bayesian fit keeps {kept} of {plan.components} components."
    if plan.show == "shrink":
        gaps = (last.mixture.means - others[0].frames[-1].mixture.means) / training.scale
        apart = np.linalg.norm(gaps, axis=1).max()
        return (
            f"With this shared sd, EM's means end up to {apart:.2f} standard deviations from those "
            "of k-means. Only as it nears zero do the colours harden and the two agree."
        )
    if plan.show == "kmeans":
        return _against_k_means(dataset, run, others[0])
    if has_collapsed(training, run):
        return f"{since}, a component collapses onto too few values: a spike, not a fit."
    gap = (ceiling or 0) - last.score
    short = f"{max(gap, 0):,.1f} below the best fit in log-likelihood"
    if not run.converged:
        return f"{since}, EM is still climbing after {steps}, {short}."
    if gap > _SAME_OPTIMUM * max(1, training.total / 10_000):
        return f"{since}, EM stops after {steps} at a local optimum, {short}."
    return f"{since}, EM reaches the best fit that we know of, at step {last.step}."


def _against_k_means(dataset: Dataset, em: Run, kmeans: Run) -> str:
    rows = dataset.rows[dataset.some(_COMPARED_ROWS)]
    soft, hard = (run.frames[-1].mixture.scores(rows) for run in (em, kmeans))
    differing, unsure = (soft.component != hard.component).mean(), (soft.confidence < 0.9).mean()
    return (
        f"From the same start, EM and k-means place {differing:.0%} of the rows differently."
        + f" EM is unsure of {unsure:.0%} of all rows; k-means never is." * bool(unsure >= 0.01)
    )
