"""Starting the app. It serves this machine alone unless the user says otherwise."""

import os
import re
import socket
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from gmm_core import DataError
from gmm_core.project.dataset import build_dataset
from gmm_core.project.project_file import is_project, load_project
from gmm_core.tables.sizes import check_file_size
from gmm_ui.cli.arguments import CommandError
from gmm_ui.cli.network import is_loopback, own_addresses
from gmm_ui.cli.terminal import one_line
from gmm_ui.locations import APP
from gmm_ui.session.opening import FILE_VARIABLE, opened_file

Flags = Sequence[tuple[str, str]]

_THIS_MACHINE = ("localhost", "127.0.0.1")
_EVERY_INTERFACE = ("0.0.0.0", "::", "")


def launch(options: Namespace) -> None:
    flags = server_flags(options.streamlit, options.classroom)
    os.environ.pop(FILE_VARIABLE, None)
    if options.file is not None:
        if _is_shared(flags) and not options.share_file:
            raise CommandError(
                f"Everyone who can reach this server could see and download all of "
                f"“{options.file}”. Add --share-file if you mean that; otherwise leave the file "
                "out, and upload it in your own browser."
            )
        _open(options.file)
    elif options.share_file:
        raise CommandError("--share-file needs a FILE to share.")
    if options.classroom and _is_shared(flags):
        print(_invitation(flags), flush=True)
    run_streamlit(["run", str(APP), *(f"--{key}={value}" for key, value in flags)])


def server_flags(given: Flags, classroom: bool) -> list[tuple[str, str]]:
    """The user's flags, which always stand, and those that make them work."""
    flags = list(given)
    if classroom and "server.address" not in dict(given):
        flags.append(("server.address", "0.0.0.0"))
    address = _setting(flags, "server.address")
    if address is None or address in _THIS_MACHINE:
        return flags
    reachable = [address]
    if address in _EVERY_INTERFACE:
        reachable = own_addresses() if classroom else []
    if is_loopback(address):
        hosts = [*_THIS_MACHINE, address]
    elif classroom and reachable:
        name = socket.gethostname().lower()
        hosts = [*_THIS_MACHINE, *reachable, name, f"{name.partition('.')[0]}.local"]
    else:
        hosts = ["*"]  # behind a proxy or in a container, the public name cannot be known
    if _setting(given, "server.allowedHosts") is None:
        flags += [("server.allowedHosts", host) for host in dict.fromkeys(hosts)]
    if reachable and "://" not in address and _setting(given, "browser.serverAddress") is None:
        flags.append(
            ("browser.serverAddress", f"[{address}]" if ":" in reachable[0] else reachable[0])
        )
    return flags


def run_streamlit(arguments: list[str]) -> None:
    import click
    from streamlit.web import cli

    from gmm_ui.shell.privacy import forbid_address_lookup

    forbid_address_lookup()
    try:
        cli.main(arguments, prog_name="streamlit", standalone_mode=False)
    except click.ClickException as error:
        raise CommandError(error.format_message()) from error
    except click.Abort as error:
        raise KeyboardInterrupt from error
    except OSError as error:
        raise CommandError(f"The server could not start: {error.strerror or error}.") from error


def _setting(flags: Flags, key: str) -> str | None:
    """From a flag, or else from Streamlit's environment variable for it."""
    variable = "STREAMLIT_" + re.sub(r"\.|(?=[A-Z])", "_", key).upper()
    return dict(flags).get(key, os.environ.get(variable) or None)


def _is_shared(flags: Flags) -> bool:
    address = _setting(flags, "server.address")
    return address is not None and not is_loopback(address)


def _open(path: Path) -> None:
    """Read the file as the app will, which then has it in memory."""
    from gmm_ui.session.projects import project_table
    from gmm_ui.session.state import starting_spec

    try:
        check_file_size(path.stat().st_size)
        os.environ[FILE_VARIABLE] = str(path.absolute())
        file = opened_file()
        if file and is_project(file.content):
            project = load_project(file.content)
            build_dataset(project_table(project).source, project.data)
        elif file:
            build_dataset(file.source, starting_spec(file.source))
    except OSError as error:
        raise DataError(f"Cannot open “{path}”: {error.strerror}.") from error


def _invitation(flags: Flags) -> str:
    """Streamlit prints the address itself, once it knows which port is free."""
    lines = [
        "Anyone on this network can open the app, with no sign-in. Give the class the URL below."
    ]
    if _setting(flags, "server.address") in _EVERY_INTERFACE:
        addresses = own_addresses()
        if not addresses:
            lines = [
                "This machine has no network address yet. Join the room's network, and restart."
            ]
        elif others := ", ".join(addresses[1:]):
            lines.append(f"If it does not open, try this machine's other addresses: {others}.")
    return "\n".join(f"  {one_line(line)}" for line in lines)
