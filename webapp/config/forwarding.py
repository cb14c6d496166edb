"""Take a request's address and scheme from the proxy in front, as far as that is trusted."""

from typing import Any

from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

ANY = "any"  # for a port that only a proxy can reach, from an address that is not known beforehand
_FORWARDED_FOR = b"x-forwarded-for"


def behind(trusted_proxies: str, application: Any) -> Any:
    """`trusted_proxies` is ANY, or addresses and networks with commas between."""
    if trusted_proxies != ANY:
        return ProxyHeadersMiddleware(application, trusted_proxies)
    trusting: Any = ProxyHeadersMiddleware(application, "*")

    async def trust_one_hop(scope: Any, receive: Any, send: Any) -> None:
        """The proxy wrote the last address. Any before it came from the browser, which may make them up."""
        headers = [(name, value) for name, value in scope["headers"] if name != _FORWARDED_FOR]
        forwarded = b",".join(value for name, value in scope["headers"] if name == _FORWARDED_FOR)
        if forwarded:
            headers.append((_FORWARDED_FOR, forwarded.rpartition(b",")[2].strip()))
        await trusting({**scope, "headers": headers}, receive, send)

    return trust_one_hop
