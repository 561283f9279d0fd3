"""EM and the search for its best optimum. Read `em.py` first."""
