"""Text in video: decode it, notice changes, follow each line, and say what part it plays."""
