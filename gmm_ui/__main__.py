"""`python -m gmm_ui` is the `gmm-explorer` command."""

import sys

from gmm_ui.cli import main

sys.exit(main())
