"""The review queue, and the requests with which pages read and change lines."""
