"""The address that users reach the site at, and what follows from it."""

from urllib.parse import urlsplit

from healthapp.settings.environment import address, env

# Links in mail start with this, never with a request's Host header.
SITE_URL = address("URL", "http", "https", default="http://127.0.0.1:8000").rstrip("/")
_site = urlsplit(SITE_URL)

ALLOWED_HOSTS = [_site.hostname, "localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += env.list("ALLOWED_HOSTS", default=[])
CSRF_TRUSTED_ORIGINS = [f"{_site.scheme}://{_site.netloc}"]

if _site.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_HSTS_PRELOAD = True
    SESSION_COOKIE_SECURE = True
    CSRF_COOKIE_SECURE = True

MAX_REQUEST_BYTES = 2**30
