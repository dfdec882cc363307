"""Results that are slow to make, kept under a hash of what they were made from."""

import contextlib
import hashlib
from collections.abc import Callable

from autopilot.preprocessing.files import atomic_write, cache_folder

_DIGEST_BYTES = 32


def cached(kind: str, source: bytes, make: Callable[[], bytes]) -> bytes:
    """What `make` returned for this source before. A damaged entry is made again."""
    key = f"{kind}-{hashlib.sha256(source).hexdigest()}"
    path = cache_folder() / key

    def digest(content: bytes) -> bytes:
        return hashlib.sha256(key.encode() + content).digest()

    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if stored[:_DIGEST_BYTES] == digest(content := stored[_DIGEST_BYTES:]):
            return content
    content = make()
    # A full or read-only disk only makes the next start slower.
    with contextlib.suppress(OSError), atomic_write(path) as scratch:
        scratch.write_bytes(digest(content) + content)
    return content
