"""A preview of the site, for this computer only."""

import logging
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from tempfile import TemporaryDirectory
from typing import Any

from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.reports.site.build import build_site

log = logging.getLogger("taxbench")


def serve_site(
    out: PathLike | None = None, db: PathLike | None = None, *, port: int = 8000, **options: Any
) -> None:
    """Build the site, in `out` or a temporary folder, and serve it on 127.0.0.1 until interrupted.

    Port 0 takes any free port. The other options are those of `build_site`.
    """
    with TemporaryDirectory(prefix="taxbench-") as scratch:
        handler = partial(SimpleHTTPRequestHandler, directory=str(out or scratch))
        try:
            server = ThreadingHTTPServer(("127.0.0.1", port), handler)
        except OSError as error:
            raise TaxbenchError(f"Port {port}: {error.strerror}.\nChoose another with --port.") from error
        with server:
            build_site(out or scratch, db, **options)
            log.info("Serving at http://127.0.0.1:%d/ until Ctrl-C.", server.server_port)
            with suppress(KeyboardInterrupt):
                server.serve_forever()
