"""What the text of cells means: numbers, units, words and missing values."""
