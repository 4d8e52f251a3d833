"""What to do about a Label Studio that cannot call the backend."""

import socket
from contextlib import suppress
from ipaddress import IPv4Network
from urllib.parse import urlsplit

from ml_backend.client import LabelStudioError

PRIVATE_IPV4 = (
    *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24"),
    *("192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3"),
)
PRIVATE_IPV6 = "::/3", "2001::/32", "2002::/16", "fc00::/6"


class UnreachableError(LabelStudioError):
    def __init__(self, url: str, refusal: LabelStudioError) -> None:
        remedy = "Give `geoanno up` a --host that it can reach, or the --backend-url at which it does."
        if refusal.status == 403:
            with suppress(OSError):
                address = socket.gethostbyname(urlsplit(url).hostname or "")
                remedy = (
                    f"Its guard against private addresses refuses {address}. If that is where Label Studio should "
                    "find the backend, start it with these settings, which open no other address:\n"
                    "  LABEL_STUDIO_USE_DEFAULT_BANNED_SUBNETS=false\n"
                    f"  LABEL_STUDIO_USER_ADDITIONAL_BANNED_SUBNETS={','.join(private_networks_but(address))}\n"
                    f"If not: {remedy}"
                )
        super().__init__(f"Label Studio cannot reach the backend at {url}. {remedy}", refusal.status)


def private_networks_but(address: str) -> list[str]:
    opened, banned = IPv4Network(address), list[IPv4Network]()
    for network in map(IPv4Network, PRIVATE_IPV4):
        banned += network.address_exclude(opened) if opened.subnet_of(network) else [network]
    return [*map(str, banned), *PRIVATE_IPV6]
