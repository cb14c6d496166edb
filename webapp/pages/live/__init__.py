"""Pages that keep themselves up to date over a socket."""
