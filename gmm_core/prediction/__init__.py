"""What a mixture expects of the cells that a row lacks."""
