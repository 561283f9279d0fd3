"""scikit-learn estimators: thin covers over the functions in `gmm_core.fitting`."""
