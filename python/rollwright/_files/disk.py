"""Reading text from disk, and replacing files so that a failure leaves the old ones whole."""

from __future__ import annotations

import errno
import os
import secrets
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from rollwright._errors import FileError, LimitError, UsageError

PathLike: TypeAlias = str | os.PathLike[str]

MEGABYTE = 1_000_000


def as_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise UsageError(f"expected the path of a file, not {path!r:.60}")
    return Path(os.path.expanduser(path))


@contextmanager
def failures_of(path: Path, verb: str) -> Iterator[None]:
    """Turns an `OSError` into a `FileError` that says what could not be done to which file."""
    try:
        yield
    except OSError as error:
        raise FileError(f"cannot {verb} {path}: {error.strerror or error}") from None


def read_text(path: Path, most_bytes: int) -> str:
    with failures_of(path, "read"), path.open("rb") as file:
        content = file.read(most_bytes + 1)
    if len(content) > most_bytes:
        raise LimitError(f"{path} is too large: the limit is {most_bytes // MEGABYTE} MB")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise _not_utf8(path, error.object.count(b"\n", 0, error.start)) from None
    if "\0" in text:
        raise _not_utf8(path, text.count("\n", 0, text.index("\0")))
    return text


def _not_utf8(path: Path, lines_before: int) -> FileError:
    return FileError(f"{path}, line {lines_before + 1}: this is not UTF-8 text; save the file again as UTF-8")


def write_atomically(texts: Mapping[Path, str]) -> None:
    """Every text is on the disk before any file is replaced, so a full disk changes none of them."""
    staged: list[tuple[Path, Path, Path]] = []
    try:
        for path, text in texts.items():
            with failures_of(path, "write"):
                target = Path(os.path.realpath(path))
                draft = target.with_name(f".rollwright-{secrets.token_hex(6)}.tmp")
                staged.append((path, draft, target))
                _write_like(target, draft, text.encode())
        for path, draft, target in staged:
            with failures_of(path, "write"):
                os.replace(draft, target)
    finally:
        for _, draft, _ in staged:
            with suppress(OSError):
                draft.unlink()


def _write_like(target: Path, draft: Path, content: bytes) -> None:
    """Writes the draft with the owner and permissions of the file that it will replace."""
    old = target.stat() if os.path.lexists(target) else None
    if old and not stat.S_ISREG(old.st_mode):
        raise OSError(errno.EINVAL, "It is not an ordinary file")
    if old and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "It is read-only")
    with draft.open("xb") as file:
        if old:
            if hasattr(os, "chown"):
                # Anyone may keep a group that they belong to; only an administrator may keep the owner.
                with suppress(PermissionError):
                    os.chown(draft, -1, old.st_gid)
                    os.chown(draft, old.st_uid, -1)
            draft.chmod(stat.S_IMODE(old.st_mode))
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
