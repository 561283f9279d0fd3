"""A run as one HTML file that plays with no server and no network."""

import html
import json
from pathlib import Path
from typing import Any

from gmm_ui.canvas.bundle import script, styles

SCRIPT = Path(__file__).with_name("player.js")
STYLES = SCRIPT.with_suffix(".css")

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; }}
body {{
  margin: 1em 1.5em;
  font: 15px system-ui, sans-serif;
  background: light-dark(#ffffff, #11161d);
}}
h1 {{ margin: 0; font-size: 1.3em; }}
{styles}
:root {{ --gmm-above: 130px; }}
</style>
<h1>{title}</h1>
<p>{sentence}</p>
<div id="player"></div>
<script type="module">
{script}
component(Player)({{ parentElement: document.getElementById("player"), data: {data} }});
</script>
</html>
"""


def offline_page(data: dict[str, Any], title: str, sentence: str) -> str:
    return _PAGE.format(
        title=html.escape(title),
        sentence=html.escape(sentence),
        styles=styles(STYLES),
        script=script(SCRIPT),
        # With no < in it, a column's name cannot close the script.
        data=json.dumps(data | {"id": "offline"}).replace("<", "\\u003c"),
    )
