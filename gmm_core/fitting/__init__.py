"""Fitting a mixture: the statistics kernel, EM steps, the search and variational steps."""
