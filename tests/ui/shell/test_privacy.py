import tomllib

from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.web.server.server_util import is_url_from_allowed_origins

from gmm_core.limits import MAX_FILE_BYTES
from gmm_ui.locations import SITE


def test_by_default_it_listens_on_loopback_and_reports_no_usage():
    config = tomllib.loads((SITE / ".streamlit/config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert set(config["server"]["allowedHosts"]) == {"localhost", "127.0.0.1"}
    assert config["browser"]["gatherUsageStats"] is False


def test_a_foreign_page_is_refused_without_asking_anyone(visitor, monkeypatch):
    asked = []
    monkeypatch.setattr(net_util, "_make_blocking_http_get", lambda url, **_: asked.append(url))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    visitor.open("build")
    assert not is_url_from_allowed_origins("https://example.org")
    assert not asked


def test_no_upload_is_large_enough_to_be_spooled_to_disk(visitor):
    visitor.open("build")
    assert MultiPartParser.spool_max_size > MAX_FILE_BYTES
