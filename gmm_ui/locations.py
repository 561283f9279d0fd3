"""Where the app's scripts are: inside this package when installed, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

SITE = _PACKAGE / "site" if (_PACKAGE / "site").is_dir() else _PACKAGE.parent
APP = SITE / "app.py"
PAGES = SITE / "pages"
