"""Runs of EM, as the EM page, the course and the front door play them."""
