"""The sections that pages are arranged from."""
