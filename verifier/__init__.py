"""Where the text is. Takes arrays and returns frozen records."""
