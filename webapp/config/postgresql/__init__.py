"""Django's PostgreSQL backend, made to keep whatever SQLite keeps."""
