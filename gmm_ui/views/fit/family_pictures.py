"""A small picture of each covariance family: three ellipses that share what the family shares."""

import base64

from gmm_core.families import Family
from gmm_ui.charts import palette

_VOLUMES = {"E": (11, 11, 11), "V": (7.5, 13, 10)}
_SHAPES = {"I": (1, 1, 1), "E": (1.5, 1.5, 1.5), "V": (1.9, 1.15, 0.68)}
_ANGLES = {"I": (0, 0, 0), "E": (-35, -35, -35), "V": (-50, 20, -10)}


def family_picture(family: Family) -> str:
    """An SVG, as a data URL."""
    volume, shape, orientation = tuple(family.code)
    parts = zip(_VOLUMES[volume], _SHAPES[shape], _ANGLES[orientation], strict=True)
    ellipses = "".join(
        f'<ellipse rx="{size * stretch:.1f}" ry="{size / stretch:.1f}" stroke-width="1.5" '
        f'transform="translate({22 + 40 * k} 20) rotate({angle})" stroke="{palette.colour(k)}" '
        f'fill="{palette.translucent(k, 0.25)}"/>'
        for k, (size, stretch, angle) in enumerate(parts)
    )
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 124 40" width="124">{ellipses}</svg>'
    )
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
