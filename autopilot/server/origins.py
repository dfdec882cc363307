"""Keeps other web pages, open in the user's browser, from driving or watching the car."""

import ipaddress
import socket
from collections.abc import Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment


def _is_our_name(host_header: str, given_host: str) -> bool:
    """Any other name may be a site's own, pointed at this machine (DNS rebinding)."""
    try:
        name = urlsplit(f"//{host_header}").hostname or ""
        if name not in ("localhost", given_host.lower(), socket.gethostname().lower()):
            ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def same_origin_only(application: WSGIApplication, given_host: str) -> WSGIApplication:
    def guarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        host = environ.get("HTTP_HOST", "")
        ours = f"http://{host}"
        if environ.get("HTTP_ORIGIN", ours) == ours and _is_our_name(host, given_host):
            return application(environ, start_response)
        start_response("403 Forbidden", [("Content-Type", "text/plain")])
        return [b"Other origins and host names are refused. Use the address that drive.py printed."]

    return guarded
