"""What the text says. Takes arrays and returns frozen records."""
