"""Writing a file so that it is either whole or not there."""

import secrets
from pathlib import Path

from neurotour.engine.errors import InputError


def write_whole(path: Path, content: str | bytes) -> None:
    """Write beside `path`, then move into place."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)
