"""One folder for each page: its sections, its figures and its JavaScript."""
