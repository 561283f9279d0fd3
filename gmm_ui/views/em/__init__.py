"""The EM page."""
