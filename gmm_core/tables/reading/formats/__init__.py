"""From a file's bytes to a grid of cells, or to a typed frame."""
