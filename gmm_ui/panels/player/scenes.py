"""One-click scenes: a data set, the settings that make a point, and what to watch for."""

from dataclasses import dataclass

from gmm_core.fitting.runs import Algorithm
from gmm_ui.panels.player.runs import Plan, parse_moves
from gmm_ui.session.given import example_dataset


@dataclass(frozen=True)
class Scene:
    title: str
    data: str
    settings: dict[str, str]
    watch: str
    speed: int = 1
    invitation: str = ""  # to do something that a saved run cannot

    def plan(self) -> Plan:
        """What its settings amount to, for a page that has none of its own."""
        count, moves = int(self.settings["em.k"]), self.settings.get("moves")
        start = parse_moves(moves, example_dataset(self.data), count) if moves else ()
        return Plan(self.settings.get("em.show", "em"), count, Algorithm(), "plus", 0, start)


SCENES = {
    "happy": Scene(
        "Happy case",
        "three",
        {"em.k": "3", "moves": "0_0_-4_2.5~0_1_-1_3.5~0_2_0_-3"},
        "Watch the colours change in each E-step, and the ellipses follow in each M-step. The "
        "log-likelihood only ever rises, and EM ends with one component on each group.",
    ),
    "local": Scene(
        "Bad start",
        "four",
        {"em.k": "4", "em.show": "best", "moves": "0_0_-5_2~0_1_-5_-2~0_2_2_1.5~0_3_6_-3"},
        "Two means start in one group, and no small change can free either: a local optimum. "
        "Compare the best fit beside it.",
        2,
        "Drag a mean across to rescue the run.",
    ),
    "slow": Scene(
        "Slow",
        "overlap",
        {"em.k": "2", "moves": "0_0_-1.5~0_1_1"},
        "Where groups overlap, the log-likelihood looks flat after a few steps. Watch the weights "
        "in the table: they drift for hundreds more, so a small change does not mean convergence.",
        16,
    ),
    "collapse": Scene(
        "Collapse",
        "straggler",
        {"em.k": "3", "moves": "0_0_-2_0~0_1_1.5_0.5~0_2_5.2_3.2"},
        "Component 3 closes in on one row, its variance heads for zero, and the likelihood shoots "
        "up. That is a flaw of maximum likelihood, and the Fit page rejects such spikes.",
    ),
    "kmeans": Scene(
        "k-means fails",
        "long",
        {"em.k": "2", "em.show": "kmeans", "moves": "0_0_-2.5_1.5~0_1_2.5_-0.5"},
        "From the same start, k-means cuts across both groups, because it knows only distance. EM "
        "learns each group's shape, and so finds them.",
    ),
    "few": Scene(
        "Too few",
        "four",
        {"em.k": "2", "moves": "0_0_-4_3~0_1_1_-3"},
        "Two components must cover four groups, so each stretches over more than one. A mean "
        "then lands where there are hardly any rows.",
    ),
    "many": Scene(
        "Too many",
        "three",
        {"em.k": "7", "em.start": "plus"},
        "Seven components carve up three groups, and the spare ones wander after noise.",
        4,
        "Set Show to Bayesian to watch them fade out instead.",
    ),
    "moons": Scene(
        "Moons",
        "moons",
        {"em.k": "2", "moves": "0_0_-0.5_0.8~0_1_1.5_-0.4"},
        "Neither moon is Gaussian, so two components cannot follow them.",
        2,
        "Raise K: the density improves, but a component is then a piece of a curve, not a group.",
    ),
}
