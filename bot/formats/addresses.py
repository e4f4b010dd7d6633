"""Where the bot's HTTP server listens."""

import ipaddress
import re
from typing import NamedTuple

_ADDRESS = re.compile(r"(?:(?:\[(?P<six>[0-9a-fA-F:.]+)\]|(?P<host>[A-Za-z0-9.-]*)):)?(?P<port>[0-9]{1,5})")

# It is shown inside a command to paste, so it holds nothing that a shell would act on.
_URL = re.compile(r"https?://(?:\[[0-9a-fA-F:.]+\]|[A-Za-z0-9.-]+)(?::[0-9]{1,5})?(?:/[A-Za-z0-9._~/-]*)?")


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def read_address(text: str) -> Address:
    """A port alone means loopback."""
    found = _ADDRESS.fullmatch(text)
    if not found or int(found["port"]) > 65_535:
        raise ValueError("write a port, such as 8750, or HOST:PORT to listen beyond this machine")
    return Address(found["six"] or found["host"] or "127.0.0.1", int(found["port"]))


def read_public_url(text: str) -> str:
    if not _URL.fullmatch(text):
        raise ValueError("write a URL such as https://bot.example.com, with no query or password")
    return text.rstrip("/")


def server_url(listen: str, public_url: str) -> str:
    if public_url or not listen:
        return public_url
    host, port = read_address(listen)
    return f"http://{Address({'0.0.0.0': '127.0.0.1', '::': '::1'}.get(host, host), port)}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
