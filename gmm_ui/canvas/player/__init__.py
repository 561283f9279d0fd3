"""The EM player: its browser code, and runs in the form that it takes."""
