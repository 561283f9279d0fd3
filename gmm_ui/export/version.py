"""The product's name and version, as the exports and the command state them."""

from importlib import metadata


def product() -> str:
    """A checkout that is not installed has no version."""
    installed = next(iter(metadata.distributions(name="gmm-explorer")), None)
    return f"GMM Explorer {installed.version}" if installed else "GMM Explorer"
