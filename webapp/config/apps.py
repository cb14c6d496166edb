from django.apps import AppConfig


class Config(AppConfig):
    name = "webapp.config"

    def ready(self) -> None:
        from webapp.config.celery import app

        app.set_default()
