"""The sizes past which input is refused."""

MAX_FILE_BYTES = 200 * 1024**2
MAX_ROWS = 10_000_000
MAX_FILE_COLUMNS = 2_000
MAX_FITTED_COLUMNS = 100
MAX_COMPONENTS = 50

# About as many cells as the largest text file can hold.
MAX_CELLS = 100_000_000
MAX_SHEET_CELLS = 10_000_000
MAX_UNPACKED_BYTES = 1024**3
