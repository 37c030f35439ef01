"""Downloading published files into the user's cache, which holds only whole and checked ones."""

import logging
import sys
from pathlib import Path
from urllib.parse import quote

import pooch
import requests
from filelock import FileLock
from platformdirs import user_cache_path

from taxbench.common.errors import TaxbenchError
from taxbench.studies.suite.manifest import PublishedFile

HOST = "https://raw.githubusercontent.com"
SILENT_SECONDS = 30
ELSEWHERE = "If you have the files, give their folder with --from."

log = logging.getLogger("taxbench")


def download(file: PublishedFile, mirror: str | None = None) -> Path:
    """The file's place in the cache. It is downloaded unless a sound copy is there."""
    cache = user_cache_path("taxbench") / "suite"
    kept, url = cache / file.checksum / file.name, f"{(mirror or HOST).rstrip('/')}/{quote(file.at)}"
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / ".lock"):
            if not kept.is_file() or file.checksum_of(kept.read_bytes()) != file.checksum:
                kept.unlink(missing_ok=True)
                _fetch(file, url, cache / ".part", kept)
    except requests.RequestException as error:
        raise TaxbenchError(
            f"{url} could not be downloaded: {_cause(error)}.\nNothing was stored. Try again. {ELSEWHERE}"
        ) from error
    except OSError as error:
        raise TaxbenchError(f"The cache {cache} cannot be written: {error.strerror}.\n{ELSEWHERE}") from error
    return kept


def _fetch(file: PublishedFile, url: str, part: Path, kept: Path) -> None:
    log.info(f"Downloading {file.name}")
    try:
        pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=SILENT_SECONDS, chunk_size=1 << 16)(
            url, str(part), None
        )
        if (found := file.checksum_of(part.read_bytes())) != file.checksum:
            raise TaxbenchError(
                f"{url} has the checksum {found}, where the published file has {file.checksum}.\n"
                f"It was cut short or changed on its way, and nothing was stored. Try again. {ELSEWHERE}"
            )
        kept.parent.mkdir(exist_ok=True)
        part.replace(kept)
    finally:
        part.unlink(missing_ok=True)


def _cause(error: requests.RequestException) -> str:
    match error:
        case requests.HTTPError() if error.response is not None:
            return f"the server answered {error.response.status_code} {error.response.reason}"
        case requests.Timeout():
            return f"the server was silent for {SILENT_SECONDS} seconds"
        case requests.exceptions.SSLError():
            return "the server's certificate is not trusted"
        case requests.ConnectionError():
            return "there is no connection to the server, so check the network"
        case requests.exceptions.ChunkedEncodingError():
            return "the download broke off"
    return str(error).rstrip(".")
