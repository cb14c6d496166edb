import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.config.settings")
_django = get_asgi_application()  # loads the apps, which the imports below need

from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402
from channels.sessions import CookieMiddleware  # noqa: E402

from webapp.config.urls import socket_urlpatterns  # noqa: E402
from webapp.pages.middleware.body_limits import BodyLimits  # noqa: E402
from webapp.pages.middleware.sendfile import SentFiles  # noqa: E402

application = CookieMiddleware(
    ProtocolTypeRouter({"http": BodyLimits(SentFiles(_django)), "websocket": URLRouter(socket_urlpatterns)})
)
