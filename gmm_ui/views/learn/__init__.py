"""The course. Its prose is in text/, where \\c1{…} takes the colour of component 1."""
