"""Groups: which components belong together, and how sure that is. Read `merging.py` first."""
