"""The one request that Streamlit sends outside, and that no setting turns off."""

from streamlit import net_util


def forbid_address_lookup() -> None:
    """When a foreign page tries to connect, Streamlit asks a web service for our public address."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
