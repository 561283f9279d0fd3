"""One sentence on how a run ends."""

import numpy as np

from gmm_core.fitting.runs import Run, has_collapsed
from gmm_core.project.dataset import Dataset
from gmm_core.wording import counted
from gmm_ui.views.em.choices import Plan

_SAME_OPTIMUM = 0.5  # in log-likelihood, per 10,000 rows on a larger table
_COMPARED_ROWS = 20_000


def outcome(dataset: Dataset, plan: Plan, runs: dict[str, Run], ceiling: float | None) -> str:
    run, *others = runs.values()
    last, training = run.frames[-1], dataset.training
    steps = counted(last.step, "step")
    if plan.start == "hand" and not plan.moves:
        return "Drag each numbered mean to where you think a group is, then press Play."
    if plan.show == "bayes":
        kept = (last.counts >= 0.5).sum()
        return f"From this start, the Bayesian fit keeps {kept} of {plan.components} components."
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
        return "From this start, a component collapses onto too few values: a spike, not a fit."
    gap = (ceiling or 0) - last.score
    short = f"{max(gap, 0):,.1f} below the best fit in log-likelihood"
    if not run.converged:
        return f"From this start, EM is still climbing after {steps}, {short}."
    if gap > _SAME_OPTIMUM * max(1, training.total / 10_000):
        return f"From this start, EM stops after {steps} at a local optimum, {short}."
    return f"From this start, EM reaches the best fit that we know of, in {steps}."


def _against_k_means(dataset: Dataset, em: Run, kmeans: Run) -> str:
    rows = dataset.rows[dataset.some(_COMPARED_ROWS)]
    soft, hard = (run.frames[-1].mixture.scores(rows) for run in (em, kmeans))
    differing, unsure = (soft.component != hard.component).mean(), (soft.confidence < 0.9).mean()
    return (
        f"From the same start, EM and k-means place {differing:.0%} of the rows differently. "
        f"EM is unsure of {unsure:.0%} of all rows; k-means never is."
    )
