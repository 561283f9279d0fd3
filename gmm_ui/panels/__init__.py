"""Controls and sections that several pages show."""
