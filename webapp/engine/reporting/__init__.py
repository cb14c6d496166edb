"""Charts and tables, for pages and for reports that stand alone."""
