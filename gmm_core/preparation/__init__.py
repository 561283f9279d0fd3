"""Rows made ready to fit: checks, rounding, outliers and standard units."""
