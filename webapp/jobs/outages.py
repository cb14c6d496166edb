"""Faults of the machines, which say nothing of a user's file or request."""

import errno
import sqlite3

DISK_FULL = "The server's disk is too full, so this was not saved. Tell the site's operator, and then try again."


class Refused(Exception):
    """The installation is not fit for what the operator asked. The message says what can be done."""


class StoreUnreachable(Exception):
    def __str__(self) -> str:
        return "The file store cannot be reached. Try again later. The server's log has the details."


def is_disk_full(error: BaseException | None) -> bool:
    """Each library has its own way to say so, and may wrap it in another error."""
    if error is None:
        return False
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(error, "sqlstate", None) == "53100"  # PostgreSQL's disk_full
        or is_disk_full(error.__cause__ or error.__context__)
    )
