"""The store, in an S3 bucket. The endpoint, region and keys are boto3's own AWS_* settings."""

import errno
import io
import logging
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, Literal
from urllib.parse import urlsplit

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

from webapp.assets import incoming
from webapp.jobs.outages import StoreUnreachable

logger = logging.getLogger(__name__)

_BLOCK_BYTES = 1 << 20  # fetched at a time
_CLIENT = Config(
    connect_timeout=5,
    max_pool_connections=32,
    retries={"mode": "standard", "max_attempts": 4},
    # By itself boto3 sends checksums in trailers, which several servers other than Amazon's refuse.
    request_checksum_calculation=os.environ.get("AWS_REQUEST_CHECKSUM_CALCULATION", "when_required"),
    response_checksum_validation=os.environ.get("AWS_RESPONSE_CHECKSUM_VALIDATION", "when_required"),
)
_TRANSFER = TransferConfig(max_concurrency=4)


@cache
def _storage(name: str) -> Any:
    storage = S3Storage(bucket_name=name, client_config=_CLIENT, transfer_config=_TRANSFER)
    storage.bucket  # noqa: B018  # it connects once, here, and all threads then share that client
    return storage


@contextmanager
def _asking() -> Iterator[None]:
    """Only a missing file is an OSError: decoders take that for a fault of the file's."""
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        if isinstance(error, ClientError) and error.response["Error"].get("Code") in ("404", "NoSuchKey"):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT)) from error
        logger.warning("The bucket failed: %s", error)
        raise StoreUnreachable from error


@dataclass(frozen=True)
class Bucket:
    name: str
    prefix: str

    @classmethod
    def at(cls, url: str) -> "Bucket":
        parts = urlsplit(url)
        return cls(parts.netloc, f"{parts.path.strip('/')}/".lstrip("/"))

    @property
    def client(self) -> Any:
        return _storage(self.name).bucket.meta.client

    def file(self, name: str) -> "Object":
        return Object(self, self.prefix + name)

    @contextmanager
    def on_disk(self, name: str) -> Iterator[Path]:
        with incoming.scratch() as path:
            with _asking():
                self.client.download_file(self.name, self.prefix + name, str(path), Config=_TRANSFER)
            yield path

    def size(self, name: str) -> int | None:
        try:
            return self.file(name).size()
        except FileNotFoundError:
            return None

    def prepare(self, name: str, made: Path) -> None:
        with _asking(), made.open("rb") as file:
            if made.stat().st_size < _TRANSFER.multipart_threshold:
                _storage(self.name).save(self.prefix + name, File(file))
            else:  # `save` would hold each of its parts in memory
                self.client.upload_file(str(made), self.name, self.prefix + name, Config=_TRANSFER)
        _receipt(made).write_text(name)

    def put(self, name: str, made: Path) -> None:
        # A deletion of the same name may have come in between.
        if not (_receipt(made).exists() and _receipt(made).read_text() == name and self.size(name) is not None):
            self.prepare(name, made)
        _receipt(made).unlink()

    def remove(self, name: str) -> None:
        with _asking():
            for each in [*self.listing(name), name]:
                _storage(self.name).delete(self.prefix + each)

    def listing(self, folder: str) -> Iterator[str]:
        start = f"{self.prefix}{folder}/" if folder else self.prefix
        with _asking():
            for page in self.client.get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=start):
                yield from (each["Key"].removeprefix(self.prefix) for each in page.get("Contents", ()))


def _receipt(made: Path) -> Path:
    return made.with_name(f"{made.name}.sent")


@dataclass(frozen=True)
class Object:
    """django-storages would fetch all of a video to give one frame of it. This fetches the ranges that are read."""

    bucket: Bucket
    key: str

    def __str__(self) -> str:
        return self.key

    def size(self) -> int:
        with _asking():
            return int(self.bucket.client.head_object(Bucket=self.bucket.name, Key=self.key)["ContentLength"])

    def open(self, mode: Literal["rb"]) -> BinaryIO:
        return io.BufferedReader(_Ranges(self, self.size()), _BLOCK_BYTES)

    def read_bytes(self, **options: str) -> bytes:
        with _asking():
            return bytes(self.bucket.client.get_object(Bucket=self.bucket.name, Key=self.key, **options)["Body"].read())

    def relay(self, wanted: str | None) -> tuple[int, dict[str, str], Iterator[bytes]]:
        """The status, headers and body with which to answer a browser's Range. The bucket itself stays private."""
        ranges = {"Range": wanted} if wanted and re.fullmatch(r"bytes=(\d+-\d*|-\d+)", wanted) else {}
        with _asking():
            try:
                reply = self.bucket.client.get_object(Bucket=self.bucket.name, Key=self.key, **ranges)
            except ClientError as error:
                if error.response["ResponseMetadata"]["HTTPStatusCode"] != 416:
                    raise
                return 416, {"content-range": f"bytes */{self.size()}"}, iter(())
        given = reply["ResponseMetadata"]["HTTPHeaders"]
        headers = {name: given[name] for name in ("content-length", "content-range", "etag") if name in given}

        def chunks() -> Iterator[bytes]:
            with closing(reply["Body"]):
                yield from reply["Body"].iter_chunks(_BLOCK_BYTES // 4)

        return reply["ResponseMetadata"]["HTTPStatusCode"], {**headers, "accept-ranges": "bytes"}, chunks()


class _Ranges(io.RawIOBase):
    def __init__(self, source: Object, size: int) -> None:
        self._source, self._size, self._at = source, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if (at := offset + (0, self._at, self._size)[whence]) < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        self._at = at
        return at

    def readall(self) -> bytes:
        return self._take(self._size)

    def readinto(self, buffer: Any) -> int:
        part = self._take(len(buffer))
        buffer[: len(part)] = part
        return len(part)

    def _take(self, most: int) -> bytes:
        end = min(self._at + most, self._size)
        part = self._source.read_bytes(Range=f"bytes={self._at}-{end - 1}") if end > self._at else b""
        self._at += len(part)
        return part
