"""A table as a picture the size of a stamp."""

import numpy as np
import pandas as pd

from gmm_core.tables.table import Table
from gmm_ui.charts import palette
from gmm_ui.charts.numbers import histogram_of

_WIDTH, _HEIGHT, _MARGIN = 150, 70, 4
_MOST_DOTS = 250


def thumbnail(table: Table) -> str:
    """SVG of its first two measurements, coloured by its first label; or of its only one."""
    values = table.frame[list(table.measurements[:2])].dropna()
    if values.shape[1] == 1:
        bars = histogram_of(values.to_numpy(float)[:, 0])
        across = np.linspace(_MARGIN, _WIDTH - _MARGIN, len(bars.heights))
        up = bars.heights / bars.heights.max() * (_HEIGHT - _MARGIN)
        paths = {
            0: "".join(f"M{x:.1f} {_HEIGHT}v-{y:.0f}" for x, y in zip(across, up, strict=True))
        }
    else:
        some = values.sample(min(len(values), _MOST_DOTS), random_state=0)
        shares = ((some - some.min()) / (some.max() - some.min())).to_numpy()
        points = _MARGIN + np.abs(shares - [0, 1]) * (np.array([_WIDTH, _HEIGHT]) - 2 * _MARGIN)
        labels = table.frame.loc[some.index, table.labels[0]] if table.labels else some.index * 0
        codes = pd.factorize(labels, sort=True)[0]
        paths = {
            code: "".join(f"M{x:.0f} {y:.0f}h0" for x, y in points[codes == code])
            for code in np.unique(codes).tolist()
        }
    body = "".join(f'<path stroke="{palette.colour(k)}" d="{d}"/>' for k, d in paths.items())
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
        f'stroke-width="3" stroke-linecap="round">{body}</svg>'
    )
