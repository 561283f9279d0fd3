"""The `gmm-explorer` command: it starts the app, fits a file, or scores one."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from gmm_core import DataError
from gmm_ui.cli.arguments import CommandError, parse
from gmm_ui.cli.terminal import one_line, tolerate_any_text


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status: 0, or 1 for refused data, or 2 for a command that cannot be carried out."""
    tolerate_any_text()
    try:
        command, options = parse(sys.argv[1:] if arguments is None else arguments)
        _run(command, options)
        sys.stdout.flush()
    except (DataError, CommandError) as error:
        print(f"gmm-explorer: {one_line(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, CommandError) else 1
    except MemoryError:
        print("gmm-explorer: There is not enough memory for this table.", file=sys.stderr)
        return 1
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python's own last flush must not complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    return 0


def _run(command: str, options: Namespace) -> None:
    # These take seconds to import, for which neither the help nor a wrong flag should wait.
    from gmm_ui.cli import commands, launching

    {"app": launching.launch, "fit": commands.fit, "score": commands.score}[command](options)
