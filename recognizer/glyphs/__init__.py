"""The glyph reader, which cuts a line into glyphs and classifies each, and its training."""
