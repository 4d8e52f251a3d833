"""Keeps a fetch on the public internet, so that a typed address cannot read this machine or its network."""

import socket
from collections.abc import Callable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from geocore.errors import InputError

_NAT64 = ip_network("64:ff9b::/96")


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        inner = (
            address.ipv4_mapped
            or address.sixtofour
            or (IPv4Address(address.packed[-4:]) if address in _NAT64 else None)
        )
        return (
            is_public(inner)
            if inner
            else address.is_global and not (address.is_multicast or address.is_site_local or address.is_reserved)
        )
    return address.is_global and not address.is_multicast


class PublicOnly(httpx.HTTPTransport):
    """Every request passes here, redirects too. It connects to the very address that it checked, because a name
    that is looked up twice can answer differently the second time."""

    def __init__(self, allows: Callable[[IPv4Address | IPv6Address], bool] = is_public) -> None:
        super().__init__(limits=httpx.Limits(max_keepalive_connections=0))  # two names may share an address
        self._allows = allows

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        host = request.url.raw_host.decode()
        try:
            addresses = [ip_address(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
        except OSError as error:
            raise httpx.ConnectError(f"{host} cannot be found") from error
        if not all(map(self._allows, addresses)):
            raise InputError(
                f"{host} is a private address, which is never fetched from here. Save the page and upload it"
            )
        pinned = httpx.Request(
            request.method,
            request.url.copy_with(host=str(min(addresses, key=lambda address: address.version))),
            headers=request.headers,
            extensions={**request.extensions, "sni_hostname": host},
        )
        return super().handle_request(pinned)
