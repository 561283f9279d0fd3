"""What the compiled functions and their callers must agree on."""

LANES = 16  # rows in a vector: several registers' worth, to hide the latency of the polynomials
FEATURE_BLOCK = 3  # features summed together; their number is padded to a multiple of this
DISTANCE_LANES = 16  # rows whose distances are found together: two chains, or more, hide latency
AXIS_BLOCK = 2  # whitened axes found together; their number is padded to a multiple of this

# Of `tiles`.
ARRAYS = (
    "columns",
    "weights",  # one for each row or, if not `weighted`, a tile of ones
    "coefficients",
    "features",  # scratch, with ones in its first line and zeros in its padding
    "terms",  # scratch
    "tile_weights",  # scratch
    "sums",
    "totals",  # every model's log-likelihood, and then every model's doubt
)
SIZES = (
    "rows",
    "stride",  # between columns
    "size",  # the number of columns
    "weighted",
    "diagonal",
    "models",
    "components",
    "n_features",
    "padded_features",
    "tile",
)
