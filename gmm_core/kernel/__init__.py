"""One pass over the rows, for many mixtures at once: log densities and sufficient statistics."""
