"""The work that the command line and the web server hand to other processes."""
