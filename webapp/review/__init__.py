"""What people say of the lines, and the text that follows from it."""
