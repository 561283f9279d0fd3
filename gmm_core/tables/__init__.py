"""Tables: reading files, the roles of columns, and the bundled examples."""
