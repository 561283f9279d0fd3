"""What Streamlit would send outside, or write to disk, and that no setting turns off."""

import sys

from starlette.formparsers import MultiPartParser
from streamlit import net_util


def forbid_address_lookup() -> None:
    """When a foreign page tries to connect, Streamlit asks a web service for our public address."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def keep_uploads_off_disk() -> None:
    """Any upload over 1 MB would pass through a temporary file. Streamlit bounds their size."""
    MultiPartParser.spool_max_size = sys.maxsize
