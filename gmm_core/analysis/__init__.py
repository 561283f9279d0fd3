"""Questions asked of a fit: uncertainty, agreement, rivals and normality."""
