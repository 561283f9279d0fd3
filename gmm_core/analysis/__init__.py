"""What to make of a fit: selection, uncertainty, agreement and normality."""
