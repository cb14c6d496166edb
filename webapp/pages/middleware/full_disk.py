"""On a full disk, people can still log in and delete."""

from django.http import HttpRequest, HttpResponseBase
from django.urls import is_valid_path

from webapp.operations import reserve
from webapp.pages.middleware.headers import Handler

_MAKING_ROOM = ("login", "delete-asset", "delete-dataset", "delete-study")


def lend_the_reserve(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        match = request.method == "POST" and is_valid_path(request.path_info)
        if request.method == "DELETE" or (match and match.url_name in _MAKING_ROOM):
            with reserve.released():
                return get_response(request)
        return get_response(request)

    return middleware
