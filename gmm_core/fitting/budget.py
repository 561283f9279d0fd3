"""How much work the search may do: every schedule, size and cost estimate, with its reason.

None of these changes what a fit means, only how surely and how soon its optimum is found. After
changing one, run `make benchmark ARGS="optima fits"`.
"""

from dataclasses import dataclass

import numpy as np

from gmm_core.preparation.training import TrainingData


@dataclass(frozen=True)
class Round:
    """Of successive halving: step every model this often, and keep the best few."""

    steps: int
    survivors: int


@dataclass(frozen=True)
class Run:
    """Of accelerated EM, until the gain to come is below `tolerance` for each row's weight."""

    most_steps: int
    tolerance: float = 0.03  # differences of less than this never decide between two models


Schedule = tuple[Round, ...]


@dataclass(frozen=True)
class Cost:
    """The time of a step for one component, in that of one row of a table with few columns."""

    features_in_a_unit: int = 20  # products that take as long as the row's exponential does
    gap: int = 5  # for each column of a row with a missing cell, which is not compiled
    bounded_cell: int = 35  # for its truncated moments
    diagonal_m_step: int = 3  # for each entry of a covariance
    full_m_step: int = 10  # likewise, and half a unit more for each column, to factorise it
    axes: int = 2  # times that, for a family whose M-step needs eigenvectors

    def of_row(self, columns: int, diagonal: bool = False) -> float:
        return 1 + (2 * columns if diagonal else columns**2 / 2) / self.features_in_a_unit

    def of_step(self, data: TrainingData, diagonal: bool = False, axes: bool = False) -> float:
        size = data.n_columns
        m_step = size**2 * (self.diagonal_m_step if diagonal else self.full_m_step + size / 2)
        gaps = self.gap * size * data.incomplete_rows + self.bounded_cell * data.bounded_cells
        return (
            data.n_rows * self.of_row(size, diagonal) + gaps + m_step * (self.axes if axes else 1)
        )


@dataclass(frozen=True)
class Subsamples:
    """Rows at each stage. An optimum is found on few rows, and told from its rivals on more."""

    starts: int = 2_000
    moves: int = 8_000
    rivals: int = 100_000
    rows_for_each_mean: int = 10  # with fewer than this for each coordinate, a stage fits noise
    slack: float = 1.25  # a table this much too large is not worth subsampling
    cheap_gaps: float = 1e4  # up to this cost, the table with its gaps is searched as it is
    # The pilot model only has to say which rows are unlikely, and what a missing cell might hold.
    pilot_rows: int = 2_000
    pilot_components: int = 6
    pilot_starts: int = 4
    pilot: Schedule = (Round(6, 1),)
    pilot_on_gaps: Schedule = (Round(6, 1),)
    first_guess: Schedule = (
        Round(8, 1),
    )  # of one Gaussian, which draws the cells for the pilot's starts
    pilot_full_columns: int = 20  # on more, and with no gaps to fill, the pilot is diagonal
    rarest_share: float = 0.1  # of a subsample: the least likely rows, all kept; as many again
    rare_share: float = 0.02  # are drawn from this share of the table that is next least likely


@dataclass(frozen=True)
class Search:
    """For one count and family."""

    starts: int = 48
    batch_cost: float = 4e6  # of one step of all models together: a few hundredths of a second
    fewest_models: int = 4
    opening_steps: int = 5  # enough to tell a hopeless start,
    opening_share: float = 0.25  # of which most are
    semifinal: Round = Round(8, 4)
    final: Run = Run(90)
    # Moves: rounds go on while they gain, and more components leave more to mend.
    most_rounds: int = 12
    patience: int = 2  # one failure in each direction
    moves: int = 12
    moves_for_each_component: int = 2
    after_adding: Schedule = (Round(3, 6), Round(5, 3))  # a new component needs time to settle
    after_removing: Schedule = (Round(3, 3),)
    after_moving: Schedule = (Round(3, 8), Round(5, 3))
    challenge: Run = Run(60)
    real_gain: float = 0.1  # less than this is the same optimum, a little further converged
    chance_gain: int = 2  # for each parameter and unit of weight: what a subsample's clumps offer
    second_hearing: Schedule = (Round(3, 2),)
    on_more_rows: Run = Run(60, 0.1)
    calm_cycles: int = 2  # Aitken's estimate is rough, so it must be small twice running
    sure_calm_cycles: int = 6  # at the very end: along a ridge, gains come by fits and starts
    sure_cost: float = 1e5  # of a step, up to which that much is affordable
    steps_between_culls: int = 4  # testing for degeneracy costs about as much as a step
    hope: int = 30  # a model is dropped if this many times its likely gain would not do


@dataclass(frozen=True)
class Fitting:
    """One depth at which the scan fits the candidates of a count."""

    moves: int  # from each neighbouring fit, and one more for every three components
    fresh_starts: int
    schedule: Schedule  # within each family
    run: Run
    on_more_rows: Run
    leaders: int = 1  # the best fits of one component fewer, from which scouts set out


@dataclass(frozen=True)
class Scan:
    """For the table of candidates, each of which starts from its neighbours' fits."""

    usual_most: int = 9  # as in mclust; beyond it, only the best families go on
    fewest_counts: int = 6  # on an expensive table
    patience: int = 3  # counts tried beyond the best one
    many: int = 5  # components; a leader with fewer is not covering dozens of groups
    horizon: int = 15  # counts in which a family, at its recent gain, must be able to catch up
    rows: int = 1_200
    rows_for_each_column: int = 25
    judged_rows: tuple[int, int] = (4_000, 20_000)  # as many as `judged_cost` allows, within these
    judged_cost: float = 1e5
    costly_pass: float = 2e6  # beyond this cost of all rows, a fit far behind is not scored on them
    expensive: float = 1e4  # beyond this cost, most families are tried near the best only
    # The rest. The spherical family of one volume asks least of the rows, so small tables need it.
    plain: tuple[str, ...] = ("VVV", "EEE", "VVI", "VII", "EII")

    peers: int = 2  # the best fits of other families that serve as starts
    scouts: tuple[str, ...] = ("VVV", "EEE", "VVI")  # between them, they like most partitions
    choosing: Schedule = (Round(2, 1),)  # by each family, among the scouts' partitions
    choosing_if_expensive: Schedule = (Round(1, 1),)
    quick: Fitting = Fitting(4, 6, (Round(5, 1),), Run(13, 0.2), Run(7, 0.2), leaders=2)
    # Among many components, a fresh start seldom beats one more beside those already placed.
    further: Fitting = Fitting(4, 0, (Round(4, 1),), Run(13, 0.2), Run(7, 0.2))
    # For counts well past the best, which only have to show that the criterion has turned.
    unpromising: Fitting = Fitting(3, 0, (Round(3, 1),), Run(7, 0.2), Run(4, 0.2))
    revisit: Fitting = Fitting(6, 4, (Round(3, 3), Round(5, 1)), Run(22, 0.06), Run(13, 0.1))
    # On a long table, the counts beside the best are tried from it on this many times the rows.
    recount_rows: int = 5
    recount: Fitting = Fitting(6, 0, (Round(1, 1),), Run(22, 0.1), Run(0))
    hope: int = 10  # lower than the search's, since a fit dropped too soon can still be revisited
    start_loss: float = 1.0  # for each row: more than a family gains on a partition already found
    # For each parameter, and each row more that a stand-in's row stands for: twice the expected.
    subsample_loss: float = 1.0

    # Rivals are the best few, and the counts beside the best, if they are within reach.
    contenders: int = 6
    contenders_if_expensive: int = 3
    few_contenders: int = 2  # for a criterion that was not asked for, or within one count or family
    wide_reach: float = 2.0  # to be revisited, in BIC for each parameter: more than was ever gained
    smooth: float = 0.15  # parameters for each row; what a fit has beyond that is its least reach
    reach: float = 0.1  # to be searched: what that gains after a revisit, on a smooth likelihood
    reach_for_gain: float = 4.0  # on a rugged one: times the most that the lead has moved at once
    telling_searches: int = 2  # after these, no more than that many times their greatest gain,
    near: float = 10.0  # beyond this much BIC, which any search may gain
    starts: int = 16  # fewer than a lone fit's, as its neighbours have had their own
    attempts: int = 3
    most_rounds: int = 6  # in each, so that a long climb is charged to the allowance as it goes
    new_optimum: float = 2.0  # a gain in log-likelihood from which others may profit too

    # The cost of all the fitting, a second or two, after which only the leaders get more of it.
    allowance: float = 4e8
    kept_for_searches: float = 0.3  # of that
    overdraft: float = 4.0  # times that, which a climb to dozens of components may take besides
    # Beyond a limit, a component can drift for thousands of steps and gain next to nothing.
    finishing: float = 1e8  # the cost of converging one candidate,
    fewest_finishing_steps: int = 120  # unless that is fewer steps than clean tables need
    steps_to_take_the_lead: int = 30  # all that a rival gets once the allowance is spent
    # What is charged to it: about the steps of one model that each kind of work takes.
    with_axes: tuple[str, ...] = ("EVE", "VVE", "EEV", "VEV")  # whose M-step needs eigenvectors
    on_floor: int = 3  # times the cost, for a fit whose M-step is done again at the floor
    steps_to_fit: int = 50
    steps_to_revisit: int = 100
    steps_in_a_round: int = 300
    usual_rounds: int = 4


@dataclass(frozen=True)
class Descent:
    """For the Bayesian mixture, which starts with every component and deletes one at a time."""

    rows: int = 2_500
    adjusting_rows: int = 16_000
    models: int = 8  # starts, or ways to one component fewer
    opening: Schedule = (Round(5, 1),)
    on_the_way: Run = Run(13)  # most counts on the way down are far from the best
    settling: Run = Run(60)
    after_retuning: Run = Run(4)
    neighbour: Run = Run(40)
    after_removing: Schedule = (Round(3, 1),)
    after_adding: Schedule = (Round(4, 4), Round(6, 2))
    real_gain: float = 0.3  # for each row's weight: ten times what a rough run leaves
    chance_gain: int = 3  # for each parameter and unit of design effect
    steps_between_deletions: int = 6  # in a recorded run, so that each can be seen


@dataclass(frozen=True)
class GroupSearch:
    """For the components behind the groups, which also start too many and lose one at a time."""

    rows: int = 2_500
    rows_in_a_plane: int = 5_000  # which can hold many more groups
    more_rows: int = 20_000
    # Components to start with; the next is tried if the best count crowds the last. Curves in a
    # plane or a space need many, and their steps are cheap.
    starts: tuple[int, ...] = (14, 30, 50)
    starts_in_few_columns: tuple[int, ...] = (28, 50)
    crowded: float = 0.75
    models: int = 4  # starts, or ways to one component fewer
    opening: Schedule = (Round(4, 1),)
    opening_steps: int = 8
    after_removing: Schedule = (Round(2, 1),)
    on_the_way: int = 4
    after_adding: Schedule = (Round(3, 4), Round(5, 1))
    settling: int = 20
    steps_between_tunings: int = 3  # tuning the prior costs about three steps
    tolerance: float = 0.05
    real_gain: float = 0.5
    most_moves: int = 20
    redraws: int = 8  # enough for cells beyond a limit to forget the pilot that first drew them
    # Of models with one component fewer, on the cells as recorded. Beyond limits, EM is slow.
    pruning: Schedule = (Round(2, 1), Round(1, 1))
    pruning_at_limits: Schedule = (Round(3, 2), Round(12, 1))
    most_rare_groups: int = 8
    rare_gain: float = 2.0  # for each of its rows: more than any piece of a larger group gains
    rare_evidence: float = 10.0
    refit: Run = Run(30)  # to a resample, from the fit to all rows


@dataclass(frozen=True)
class Budget:
    cost: Cost = Cost()
    subsamples: Subsamples = Subsamples()
    search: Search = Search()
    scan: Scan = Scan()
    descent: Descent = Descent()
    groups: GroupSearch = GroupSearch()
    playback_cost: float = 1.5e8  # of a whole recorded run: about half a second
    block_cost: float = 5e4  # of Python's own work on a block of rows, which a lone model bears

    def affordable(
        self, wanted: int, data: TrainingData, components: int, diagonal: bool = False
    ) -> int:
        """`wanted` models at once on ordinary tables; fewer where each step is expensive."""
        models = self.search.batch_cost / (components * self.cost.of_step(data, diagonal))
        return int(np.clip(models, min(wanted, self.search.fewest_models), wanted))


BUDGET = Budget()
