"""The entry point for a public host. Streamlit applies the settings that lie beside it."""

import runpy
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parent.parent

if str(CHECKOUT) not in sys.path:
    sys.path.insert(0, str(CHECKOUT))
runpy.run_path(str(CHECKOUT / "app.py"))
