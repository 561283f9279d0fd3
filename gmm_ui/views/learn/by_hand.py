"""The chapters on a mixture that is known. Each draws its picture, and gives its question."""

import numpy as np
from scipy.stats import chi2

from gmm_core import Mixture
from gmm_ui.panels.builder import builder, weather
from gmm_ui.views.learn.pictures import case
from gmm_ui.views.learn.questions import Question


def bayes() -> Question:
    rainy_rainy, rainy_cold, _, cold_cold = counts = weather("learn.days")
    if not rainy_cold + cold_cold:
        text = "No tomorrow is cold in this table. What is the probability of a rainy today?"
        answer = rainy_rainy / (sum(counts) or 1)
        return Question(text, answer, "Divide the top row by the total.", "That is a marginal.")
    return Question(
        "Tomorrow turns out cold. By the table as it stands, how probable is it that today was "
        "rainy?",
        rainy_cold / (rainy_cold + cold_cold),
        "Keep only the column in which tomorrow is cold.",
        "It is the rainy share of the column in which tomorrow is cold.",
    )


def gaussian() -> Question:
    _built("mixture", case({"one": "One dimension", "plane": "Two dimensions"}))
    return Question(
        "On a line, about 95% of draws lie within 2 standard deviations. In two dimensions, what "
        "share lies within the ellipse at r = 2?",
        float(chi2.cdf(2**2, df=2)),
        "Put r = 2 into the last formula.",
        "With two directions to stray in, more draws lie far out.",
    )


def mixture() -> Question:
    shown = _built("mixture", case({"lesson": "Three bumps", "cities": "Two cities"}))
    return Question(
        "What is the mean of the mixture on show?",
        float(shown.mean[0]),
        "Multiply each component's mean by its weight, and add.",
        "The mean of a mixture need not lie under any of its peaks.",
        0.05 + 0.005 * float(np.abs(shown.means).sum()),  # the weights are shown to two places
    )


def posterior() -> Question:
    shown = _built("posterior", "lesson")
    k = min(1, shown.n_components - 1)
    return Question(
        f"You observe x = 3. What is the responsibility of component {k + 1}?",
        float(shown.responsibilities([[3.0]])[0, k]),
        "Move the observation to 3, and read the table's last column.",
        "It is that component's prior × likelihood, divided by the evidence.",
    )


def prediction() -> Question:
    shown = _built("predictive", "predictive")
    return Question(
        "You observe x₁ = 4. What is the mean of the prediction for x₂?",
        float(shown.condition({0: 4.0}).mean[0]),
        "Move x₁ to 4. Weight each component's mean by its posterior.",
        "It is the components' predictions, weighted by the posterior.",
        0.06,
    )


def sampling() -> Question:
    shown = _built("sample", "lesson")
    return Question(
        f"Of 400 draws, how many come from component {shown.n_components}, on average?",
        400 * round(float(shown.weights[-1]), 6),
        "Only the first step matters, and it uses only the weights.",
        "It is 400 times the weight. The means and spreads play no part in choosing z.",
        2.5,
    )


def _built(lesson: str, preset: str) -> Mixture:
    return builder(lesson, preset, f"learn.{preset}", lesson)
