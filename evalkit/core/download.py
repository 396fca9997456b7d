"""Fetches a small file."""

from evalkit.core import EvalkitError
from evalkit.core.redaction import redact

_LIMIT = 8 * 2**20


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
