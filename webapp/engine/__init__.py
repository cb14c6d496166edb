"""From files to lines of text. Nothing here loads Django."""
