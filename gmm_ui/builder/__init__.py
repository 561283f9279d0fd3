"""The Build page in the browser: a mixture to shape by hand, and the weather table."""
