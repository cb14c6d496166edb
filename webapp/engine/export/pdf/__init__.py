"""Searchable PDFs: the original's own pages, under invisible text."""
