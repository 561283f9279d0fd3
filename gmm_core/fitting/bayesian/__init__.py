"""The variational Bayesian mixture."""
