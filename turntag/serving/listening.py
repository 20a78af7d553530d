"""Opening the server's port."""

import socket
from ipaddress import ip_address

from turntag.errors import InputError, require

TOKEN_VARIABLE = "TURNTAG_TOKEN"


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """A listening socket. Without a token, only on an address that no other machine reaches."""
    require(0 <= port < 2**16, f"There is no port {port}. Give one up to 65535, or 0 for any free one.")
    require(
        not token or (len(token) >= 16 and all("!" <= character <= "~" for character in token)),
        f"{TOKEN_VARIABLE} must be at least 16 ASCII characters, with no spaces.",
    )
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))  # IPv4 first.
        require(
            token or ip_address(address[0]).is_loopback,
            f"Other machines can reach {host}, so it needs a token. Set {TOKEN_VARIABLE} to a secret.",
        )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot listen on {host!r}, port {port}: {error}. Give another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer's body waits 40 ms for an ACK.
    return listener


def host_of(listener: socket.socket) -> str:
    """Its address as a URL spells it."""
    host = listener.getsockname()[0]
    return f"[{host}]" if ":" in host else host
