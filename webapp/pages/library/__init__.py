"""A team's files: the library, each file's page, jobs, search and downloads."""
