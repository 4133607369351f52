"""How a model at an OpenAI-compatible URL is reached."""

from ipaddress import ip_address
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field

from arithlens.errors import InputError
from arithlens.settings.base import Count, Positive, Section

USUAL_KEY = "OPENAI_API_KEY"


class Connection(Section):
    """`key_variable` names the environment variable with the key. `timeout` is in seconds."""

    key_variable: str | None = None
    max_tokens: Count | None = None
    parallel: Annotated[int, Field(gt=0, le=256)] = 4
    timeout: Positive = 300


def checked_url(url: str) -> str:
    """Return an API's base URL. One that is refused is not quoted, since it may hold a key."""
    try:
        parts = urlsplit(url.strip())
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address:
        raise InputError("The URL is no address. Write it as in http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            "The URL has a password or a query, which would be saved with the replies. Leave that "
            f"out, and put any key in the environment variable {USUAL_KEY}."
        )
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")


def is_loopback(url: str) -> bool:
    host = urlsplit(url.strip()).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
