"""A hand-built mixture as the text of a link, and the data set drawn from it."""

import numpy as np

from gmm_core import Mixture
from gmm_core.tables.generated import drawn_from, mixture_of
from gmm_core.tables.source import Source
from gmm_ui.session.settings import within

MOST_COMPONENTS = 6
MOST_DRAWS = 5_000
FEWEST_ROWS = 10


def mixture_text(mixture: Mixture) -> str:
    """Components are parted by ~. Each is weight_mean_sd, or weight_x_y_sdx_sdy_correlation."""
    parts = [mixture.weights[:, None], mixture.means, mixture.deviations]
    if mixture.n_columns == 2:
        parts.append(mixture.covariances[:, 0, 1:] / mixture.deviations.prod(axis=1)[:, None])
    return "~".join("_".join(f"{value:.6g}" for value in row) for row in np.hstack(parts))


def parse_mixture(text: str) -> Mixture:
    """Raises `ValueError` for anything that the Build page could not have made."""
    rows = [[within(float(cell), -1e3, 1e3) for cell in row.split("_")] for row in text.split("~")]
    if len(rows) > MOST_COMPONENTS or {len(row) for row in rows} not in ({3}, {6}):
        raise ValueError(text)
    size = len(rows[0]) // 3
    return mixture_of(
        *(
            (
                within(row[0], 1e-4, 1),
                row[1 : 1 + size],
                [within(deviation, 0.01) for deviation in row[1 + size : 1 + 2 * size]],
                within(row[5], -0.99, 0.99) if size == 2 else 0,
            )
            for row in rows
        )
    )


def sample_text(mixture: Mixture, rows: int, seed: int) -> str:
    return f"{rows}~{seed}~{mixture_text(mixture)}"


def parse_sample(text: str) -> Source:
    rows, seed, components = text.split("~", 2)
    truth = parse_mixture(components)
    table = drawn_from(
        truth,
        int(within(int(rows), FEWEST_ROWS, MOST_DRAWS)),
        int(within(int(seed), 0, 1e9)),
        ("x",) if truth.n_columns == 1 else ("x₁", "x₂"),
        of=MOST_DRAWS,
    )
    about = "Drawn from a mixture made on the Build page, so the truth is known."
    return Source("Built sample", table, f"built {text}", True, about, truth)
