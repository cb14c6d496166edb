#!/usr/bin/env python3
"""Django's management commands. Run with the project's environment active: `. .venv/bin/activate`."""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.config.settings")
    execute_from_command_line()
