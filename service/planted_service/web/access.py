"""Who may use the service.

With a key, everything but health, metrics and the documentation needs it. Without one the service
is on loopback, where the danger is a web page in the user's own browser: so a foreign `Host`
(DNS rebinding) or `Origin` is refused.
"""

import hashlib
import hmac
import ipaddress
from urllib.parse import urlsplit

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from planted_service.web.errors import error_response

COOKIE = "planted_session"
_OPEN = ("/healthz", "/readyz", "/metrics", "/login", "/docs", "/openapi.json", "/static")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def same_secret(given: str, expected: str) -> bool:
    """In constant time, which hashing first makes independent of the lengths too."""
    digests = (hashlib.sha256(text.encode(errors="replace")).digest() for text in (given, expected))
    return hmac.compare_digest(*digests)


def session_token(api_key: str) -> str:
    """What a browser holds in place of the key."""
    return hmac.new(api_key.encode(), b"planted session", hashlib.sha256).hexdigest()


def refusal(request: Request, api_key: str | None) -> Response | None:
    headers = request.headers
    path = request.scope["path"]
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if api_key and scheme.lower() == "bearer" and same_secret(token.strip(), api_key):
        return None
    host = headers.get("host", "")
    origin = headers.get("origin")
    try:
        is_local = is_loopback(urlsplit(f"//{host}").hostname or "")
        is_foreign = origin is not None and urlsplit(origin).netloc != host
    except ValueError:
        return error_response(400, "the Host or Origin header is malformed")
    if not api_key and not is_local:
        return error_response(403, "without PLANTED_API_KEY the service answers only as localhost")
    # An image or script tag on another site sends no Origin, but does say where it is from.
    is_embedded = (
        headers.get("sec-fetch-site") == "cross-site"
        and headers.get("sec-fetch-dest") != "document"
    )
    if is_foreign or is_embedded:
        return error_response(403, "requests from other sites' pages are refused")
    if not api_key or path.startswith(_OPEN):
        return None
    if same_secret(request.cookies.get(COOKIE, ""), session_token(api_key)):
        return None
    if not path.startswith("/v1") and "text/html" in headers.get("accept", ""):
        return RedirectResponse("/login", 303)
    return error_response(401, "send `Authorization: Bearer KEY`", {"WWW-Authenticate": "Bearer"})
