"""The subcommands of `textsift`. Each imports what it needs when it runs, so that `read` never loads Django."""
