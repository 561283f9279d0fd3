"""The one route from a table to a result, and the files that a result is saved as."""
