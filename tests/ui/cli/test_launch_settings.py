"""The settings that `gmm-explorer` hands to Streamlit. No server is started here."""

import os
import socket
from ipaddress import ip_address

import pytest
from streamlit.web import cli as streamlit_cli

from gmm_ui.cli import launching, main, network
from gmm_ui.locations import APP
from gmm_ui.session.opening import FILE_VARIABLE


@pytest.fixture(autouse=True)
def started(monkeypatch, tmp_path):
    """What Streamlit's own parser made of the flags, at the point where it would serve."""
    settings = {}

    def record(script, _, flag_options):
        given = {key: value for key, value in flag_options.items() if value not in (None, ())}
        settings.update(given, script=script)

    monkeypatch.setattr(streamlit_cli, "_main_run", record)
    monkeypatch.setattr(launching, "own_addresses", lambda: ["192.0.2.7", "198.51.100.3"])
    monkeypatch.setattr(
        os, "environ", {k: v for k, v in os.environ.items() if "STREAMLIT" not in k}
    )
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text("mass\n1.5\n2.5\n4.25\n3.5\n")
    return settings


def test_by_default_nothing_overrides_the_apps_own_settings(started):
    assert main([]) == 0
    assert started == {"script": str(APP)}


@pytest.mark.parametrize("flags", [["--server.port=8700"], ["--server.port", "8700"]])
def test_streamlits_flags_pass_through_beside_a_file(started, flags):
    assert main([*flags, "mine.csv"]) == 0
    assert started["server_port"] == 8700
    assert os.environ[FILE_VARIABLE].endswith("mine.csv")


def test_a_classroom_is_served_under_this_machines_names_alone(started, capsys):
    assert main(["--classroom"]) == 0
    assert started["server_address"] == "0.0.0.0"
    assert started["browser_serverAddress"] == "192.0.2.7"
    assert {"localhost", "192.0.2.7", "198.51.100.3"} <= set(started["server_allowedHosts"])
    assert "*" not in started["server_allowedHosts"]
    assert "198.51.100.3" in capsys.readouterr().out


@pytest.mark.parametrize("by_flag", [True, False])
def test_a_users_own_address_lifts_the_list_of_hosts(started, by_flag):
    if not by_flag:
        os.environ["STREAMLIT_SERVER_ADDRESS"] = "0.0.0.0"
    assert main(["--server.address=0.0.0.0"] * by_flag) == 0
    assert started["server_allowedHosts"] == ("*",)


@pytest.mark.parametrize("by_flag", [True, False])
def test_a_users_own_hosts_stand(started, by_flag):
    if not by_flag:
        os.environ["STREAMLIT_SERVER_ALLOWED_HOSTS"] = "gmm.example.org"
    assert main(["--classroom", *["--server.allowedHosts=gmm.example.org"] * by_flag]) == 0
    assert started["server_allowedHosts"] == ("gmm.example.org",)


@pytest.mark.parametrize("opening", ["--classroom", "--server.address=192.0.2.7"])
def test_a_file_is_served_to_others_only_when_that_is_asked_for(started, capsys, opening):
    assert main(["mine.csv", opening])
    assert "--share-file" in capsys.readouterr().err
    assert not started
    assert main(["mine.csv", opening, "--share-file"]) == 0
    assert started["browser_serverAddress"] == "192.0.2.7"


def test_no_file_is_inherited_from_the_environment():
    os.environ[FILE_VARIABLE] = "mine.csv"
    assert main(["--classroom"]) == 0
    assert FILE_VARIABLE not in os.environ


@pytest.mark.parametrize(
    "arguments",
    [
        "absent.csv",
        ".",
        "words.csv",
        "--server.port",
        "--server.port=x",
        "--server.prot=1",
        "--clas",
    ],
)
def test_a_bad_start_fails_in_one_line(started, capsys, tmp_path, arguments):
    (tmp_path / "words.csv").write_text("a,b\nx,y\nz,w\n")
    assert main([arguments])
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert not started


def test_finding_the_address_sends_nothing(monkeypatch):
    for name in ("connect", "connect_ex", "sendto"):
        monkeypatch.setattr(socket.socket, name, lambda *_: pytest.fail("used the network"))
    assert not [found for found in network.own_addresses() if ip_address(found).is_loopback]


def test_a_real_interface_comes_before_virtual_ones(monkeypatch):
    found = [("lo", "127.0.0.1"), ("docker0", "172.17.0.1"), ("wlan0", "192.0.2.7")]
    monkeypatch.setattr(network, "_interfaces", lambda: found)
    assert network.own_addresses() == ["192.0.2.7", "172.17.0.1"]
