"""What a module of routes is given."""

from dataclasses import dataclass

from starlette.requests import HTTPConnection

from minutebook.adapters.cli.settings import Settings
from minutebook.bot.app import App


@dataclass(frozen=True, slots=True)
class Site:
    app: App
    settings: Settings


def bearer_secret(request: HTTPConnection) -> str:
    """For `access_bearer`. Only a header is read: URLs end up in logs, and browsers send cookies."""
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""
