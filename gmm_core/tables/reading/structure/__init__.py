"""Where the table is in a grid: its header, its body, and the rows that are neither."""
