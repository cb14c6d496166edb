"""PostgreSQL, Redis and an S3 server, each started on loopback with a folder and a password of its own."""

import contextlib
import glob
import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path
from random import SystemRandom

import boto3
import psycopg
import redis
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.support.installation import ROOT, stop_for_lack_of, wait_for

_taken = set()


def free_port():
    """From below the range that the system hands out, so that it stays free while a server is down."""
    while True:
        port = SystemRandom().randrange(10_000, 32_000)
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            if port not in _taken:
                _taken.add(port)
                return port


def program(name, install):
    """Debian keeps PostgreSQL off PATH, and `.ci/run` puts conda-forge's programs in .tools."""
    folders = [os.environ["PATH"], str(ROOT / ".tools/bin"), "/usr/sbin", *glob.glob("/usr/lib/postgresql/*/bin")]  # noqa: PTH207
    return shutil.which(name, path=os.pathsep.join(folders)) or stop_for_lack_of(name, install)


class Server:
    user = None

    def __init__(self):
        self.port, self.password, self.process, self.folder = free_port(), secrets.token_hex(16), None, None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="textsift-server-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare(self):
        pass

    def start(self):
        command, log = self.command(), self.folder / "log"
        with log.open("a") as out:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=out, stderr=out, user=self.user)

        def is_up():
            assert self.process.poll() is None, log.read_text()
            with contextlib.suppress(psycopg.Error, redis.RedisError, BotoCoreError, ClientError):
                return self.answers()

        wait_for(is_up, type(self).__name__)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class PostgreSQL(Server):
    user = "nobody" if os.geteuid() == 0 else None  # it will not run as root
    arguments = ("postgres", "-c", "fsync=off")  # its machine never crashes here

    def prepare(self):
        (self.folder / "password").write_text(self.password)
        options = ["-U", "textsift", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--locale=C.UTF-8", "-N"]
        initdb = program("initdb", "apt-get install postgresql")
        subprocess.run(
            [initdb, "-D", "data", *options], cwd=self.folder, user=self.user, check=True, capture_output=True
        )

    def command(self):
        name, *options = self.arguments
        place = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [program(name, "apt-get install postgresql"), *options, *place]

    def url(self, database="postgres"):
        return f"postgresql://textsift:{self.password}@127.0.0.1:{self.port}/{database}"

    def answers(self):
        with psycopg.connect(self.url()):
            return True

    def new_database(self, name=None, options=""):
        name = name or f"site_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def stop(self):
        """At once, and with no checkpoint, as in a crash."""
        if self.process:
            self.process.send_signal(3)
            self.process.wait()


class Redis(Server):
    arguments = None

    def command(self):
        name, *options = self.arguments or ("redis-server", "--save", "", "--requirepass", self.password)
        return [
            program(name, "apt-get install redis-server"),
            *options,
            "--bind",
            "127.0.0.1",
            "--port",
            str(self.port),
        ]

    @property
    def url(self):
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def answers(self):
        with redis.Redis.from_url(self.url) as client:
            return client.ping()


def make_certificate(folder):
    """For the name localhost, signed by itself: privkey.pem and fullchain.pem."""
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    files = ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *names, *files]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


class S3(Server):
    """SeaweedFS, with one bucket."""

    def __init__(self):
        super().__init__()
        self.ports = {
            f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer") for kind in ("", ".grpc")
        }
        self.ports |= {"s3.port": self.port, "s3.port.grpc": free_port(), "s3.port.iceberg": 0}
        self.env = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "textsift",
            "AWS_SECRET_ACCESS_KEY": self.password,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_PROXY": "127.0.0.1",
        }

    def prepare(self):
        keys = [{"accessKey": "textsift", "secretKey": self.password}]
        identity = {"name": "textsift", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
        (self.folder / "keys.json").write_text(json.dumps({"identities": [identity]}))

    def command(self):
        weed = program("weed", "micromamba create -p .tools -c conda-forge seaweedfs")
        options = [
            "-dir=.",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-s3",
            "-s3.config=keys.json",
            "-master.telemetry=false",
        ]
        room = ["-master.volumeSizeLimitMB=1024", "-volume.max=40", "-volume.minFreeSpace=0", "-master.raftHashicorp"]
        return [weed, "server", *options, *room, *(f"-{name}={port}" for name, port in self.ports.items())]

    def answers(self):
        config = Config(retries={"total_max_attempts": 1}, proxies={})
        keys = {"aws_access_key_id": "textsift", "aws_secret_access_key": self.password, "region_name": "us-east-1"}
        client = boto3.client("s3", endpoint_url=self.env["AWS_ENDPOINT_URL"], config=config, **keys)
        if not client.list_buckets()["Buckets"]:
            client.create_bucket(Bucket="textsift")
        return client.put_object(Bucket="textsift", Key="ready", Body=b"yes")

    def new_folder(self):
        return f"s3://textsift/{uuid.uuid4().hex}"


class Cluster(contextlib.ExitStack):
    def __init__(self):
        super().__init__()
        self.postgresql, self.redis, self.s3 = PostgreSQL(), Redis(), S3()

    def __enter__(self):
        with contextlib.ExitStack() as started:
            for server in (self.postgresql, self.redis, self.s3):
                started.enter_context(server)
            self.push(started.pop_all())
        return self

    def new_settings(self, broker):
        """For an installation of its own."""
        places = {"DATABASE": self.postgresql.new_database(), "BROKER": broker.url, "STORAGE": self.s3.new_folder()}
        return self.s3.env | {f"TEXTSIFT_{name}_URL": url for name, url in places.items()}
