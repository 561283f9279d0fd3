"""This machine's addresses, asked of the operating system. Nothing is sent or connected."""

import socket
import struct
import sys
from contextlib import suppress
from ipaddress import ip_address

_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "bridge", "tun", "utun", "wg")


def own_addresses() -> list[str]:
    """IPv4, without loopback. The one that a room is likeliest to reach comes first."""
    found = [pair for pair in _interfaces() if not ip_address(pair[1]).is_loopback]
    found.sort(key=lambda pair: (ip_address(pair[1]).is_link_local, pair[0].startswith(_VIRTUAL)))
    return list(dict.fromkeys(address for _, address in found))


def is_loopback(address: str) -> bool:
    try:
        return ip_address(address).is_loopback
    except ValueError:
        return address.lower() == "localhost"


def _interfaces() -> list[tuple[str, str]]:
    """The name and address of each."""
    found = []
    if sys.platform == "win32":
        # Windows answers for its own name from its list of adapters.
        with suppress(OSError):
            found = [("", address) for address in socket.gethostbyname_ex(socket.gethostname())[2]]
    else:
        import fcntl

        get_address = 0x8915 if sys.platform == "linux" else 0xC0206921  # SIOCGIFADDR
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
            for _, name in socket.if_nameindex():
                with suppress(OSError):  # it has no address
                    reply = fcntl.ioctl(handle, get_address, struct.pack("64s", name.encode()))
                    found.append((name, socket.inet_ntoa(reply[20:24])))
    return found
