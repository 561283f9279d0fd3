"""The EM player: Python records a run, and a canvas plays it with no round trip."""
