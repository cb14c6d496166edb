"""Settings, URLs, ASGI, Celery, the launcher and the command line."""
