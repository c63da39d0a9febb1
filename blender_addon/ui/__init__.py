"""The sidebar, its settings and the preferences."""
