"""What the app holds for a visitor: settings, tables and cached results."""
