"""Fetches a file, or some of the files in an archive."""

import hashlib
import io
import re
import tarfile
import zipfile
from collections.abc import Iterator

from evalkit.core import EvalkitError
from evalkit.core.redaction import redact

_LIMIT, _ARCHIVE_LIMIT = 8 * 2**20, 256 * 2**20


class DownloadError(EvalkitError):
    """The host could not be reached, or refused."""


def fetch(address: str, limit: int = _LIMIT) -> bytes | None:
    """The file's content, or None if the host says that there is no such file."""
    import httpx2

    content = bytearray()
    try:
        with httpx2.stream("GET", address, follow_redirects=True, timeout=30) as reply:
            if reply.status_code == 404:
                return None
            if reply.is_error:
                raise DownloadError(redact(f"{address} answered with status {reply.status_code}"))
            for chunk in reply.iter_bytes():
                content += chunk
                if len(content) > limit:
                    raise EvalkitError(redact(f"{address}: larger than the limit of {limit // 2**20} MiB"))
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise DownloadError(redact(f"cannot reach {address}: {error}")) from None
    return bytes(content)


def fetch_pinned(address: str, sha256: str) -> bytes:
    """An archive whose hash is known."""
    if hashlib.sha256(archive := fetch(address, _ARCHIVE_LIMIT) or b"").hexdigest() != sha256:
        raise EvalkitError(f"{address} is gone, or is not the file that was pinned")
    return archive


def files_in(archive: bytes, wanted: re.Pattern[str]) -> Iterator[tuple[str, bytes]]:
    """Those of a wheel or a tar file whose whole path matches, each by the pattern's first group."""
    if archive.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(archive)) as wheel:
            yield from ((found[1], wheel.read(name)) for name in wheel.namelist() if (found := wanted.fullmatch(name)))
        return
    with tarfile.open(fileobj=io.BytesIO(archive)) as source:
        for member in source:
            if (found := wanted.fullmatch(member.name)) and (file := source.extractfile(member)):
                yield found[1], file.read()
