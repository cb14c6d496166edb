"""Following each line from its first frame to its last, and deciding its final text and box."""
