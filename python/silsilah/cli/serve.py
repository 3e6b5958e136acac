"""`silsilah serve`: the explorer, in a browser."""

import argparse
import ctypes
import platform
import socket
import sys
from importlib.util import find_spec

from silsilah.cli.output import note
from silsilah.errors import ParameterError

_WILDCARD_ADDRESSES = ("0.0.0.0", "::")
_M_ARENA_MAX = -8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="default 8000; 0 picks a free one")
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on (default: this computer only). There is no login.",
    )
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="another name by which visitors may reach the server; can be repeated",
    )


def run(args: argparse.Namespace) -> None:
    if not all(map(find_spec, ["jinja2", "starlette", "uvicorn"])):
        raise ParameterError('the explorer is an extra. Add it with: pip install ".[web]"')
    if any("*" in name for name in args.allow_host):
        raise ParameterError("--allow-host takes whole names, without *. Repeat it for each name.")
    with _open_listener(args.host, args.port) as listener:
        _share_malloc_arena()
        import uvicorn

        from silsilah.web.app import create_app

        name = "localhost" if args.host in _WILDCARD_ADDRESSES else args.host
        name = f"[{name}]" if ":" in name else name
        app = create_app([name, *args.allow_host])
        note(f"The explorer is at http://{name}:{listener.getsockname()[1]}/ (Ctrl-C stops it).")
        if not app.state.app_state.has_all_data:
            note(
                "Identified narrators, grades, translations and the later collections need files "
                "that are not all here. Run `silsilah data --download` to get them."
            )
        sys.stderr.flush()
        config = uvicorn.Config(
            app, log_level="warning", server_header=False, timeout_graceful_shutdown=2
        )
        uvicorn.Server(config).run([listener])


def _open_listener(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise ParameterError(f"--port is {port}. Give a number from 0 to 65535.")
    if not host:
        raise ParameterError("--host is empty. Give an address such as 127.0.0.1.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise ParameterError(
            f"cannot listen on {host}, port {port}: {cause}. Choose another with --port or --host."
        ) from error


def _share_malloc_arena() -> None:
    """Stop glibc from keeping the freed arrays of each request thread in an arena of its own."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
