"""Where a VNC server is."""

from typing import NamedTuple
from urllib.parse import urlsplit

from pcagent.core.errors import UserError

PASSWORD_VARIABLE = "PCAGENT_VNC_PASSWORD"
FIRST_PORT = 5900


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, url: str) -> "Address":
        """A refusal does not quote the text, which may hold a password."""
        if "@" in url or "?" in url:
            raise UserError(
                "The desktop's address takes no user name or password.", f"Put the password in {PASSWORD_VARIABLE}."
            )
        refusal = UserError("That is not a desktop's address.", "Write it like vnc://localhost:5901, or `local`.")
        try:
            parts = urlsplit(url)
            port = FIRST_PORT if parts.port is None else parts.port
            host = (parts.hostname or "").encode("idna").decode()
        except ValueError:
            raise refusal from None
        if parts.scheme != "vnc" or not host or not port or parts.path.strip("/") or parts.fragment:
            raise refusal
        return cls(host, port)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
