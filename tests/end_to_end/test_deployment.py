"""What is in docker/, run as processes: the Compose file's commands, and the proxy's configuration."""

import contextlib
import json
import os
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.end_to_end.test_sockets import html_until, refusal
from tests.support import pictures, servers
from tests.support.installation import PASSWORD, ROOT, Person, wait_for


def compose(folder, **variables):
    """From a copy, so that a developer's own docker/.env plays no part."""
    shutil.copytree(ROOT / "docker", folder / "docker", ignore=shutil.ignore_patterns(".env"), dirs_exist_ok=True)
    (folder / "docker/.env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    program = servers.program("docker-compose", "micromamba create -p .tools -c conda-forge docker-compose")
    command = [program, "-f", folder / "docker/compose.yaml", "config", "--format=json"]
    return subprocess.run(command, capture_output=True, text=True, env={"HOME": str(folder)})


def test_compose_has_no_default_secret_and_opens_one_port_to_this_machine(tmp_path):
    for given, missing in (("POSTGRES_PASSWORD", "REDIS_PASSWORD"), ("REDIS_PASSWORD", "POSTGRES_PASSWORD")):
        result = compose(tmp_path, **{given: "given"})
        assert (result.returncode, missing in result.stderr) == (1, True)
    services = json.loads(compose(tmp_path, POSTGRES_PASSWORD="a", REDIS_PASSWORD="b").stdout)["services"]
    assert all("healthcheck" in service for service in services.values())
    assert [(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", ())] == [
        ("web", "127.0.0.1")
    ]
    assert "\nUSER 10001\n" in (ROOT / "docker/Dockerfile").read_text()


def test_the_compose_files_own_commands_make_a_healthy_installation(installation, tmp_path):
    """Only addresses are changed: each service is on loopback, at a free port."""
    postgresql, redis, site, port = servers.PostgreSQL(), servers.Redis(), installation, servers.free_port()
    text = compose(tmp_path, POSTGRES_PASSWORD=postgresql.password, REDIS_PASSWORD=redis.password, WORKERS=1).stdout
    addresses = {
        "postgres:5432": f"127.0.0.1:{postgresql.port}",
        '"5432"': f'"{postgresql.port}"',
        "redis:6379": f"127.0.0.1:{redis.port}",
        "-p 6379": f"-p {redis.port}",
        ":8000/": f":{port}/",
        '"8000"': f'"{port}"',
        "0.0.0.0": "127.0.0.1",
    }
    for old, new in addresses.items():
        text = text.replace(old, new)
    services = json.loads(text)["services"]
    postgresql.arguments, redis.arguments = services["postgres"]["command"], services["redis"]["command"]
    folders = [Path(sys.executable).parent, Path(servers.program("pg_isready", "apt-get install postgresql")).parent]
    site.env |= {"PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]]), "no_proxy": "127.0.0.1"}
    site.env |= services["web"]["environment"]
    site.command = ("textsift",)

    def is_healthy(name):
        kind, *command = services[name]["healthcheck"]["test"]
        env = site.env | services[name]["environment"]
        return subprocess.run(command, shell=kind == "CMD-SHELL", env=env, capture_output=True).returncode == 0

    assert not is_healthy("redis")
    with postgresql, redis, contextlib.ExitStack() as stack:
        stack.callback(site.kill_everything)
        postgresql.new_database(services["postgres"]["environment"]["POSTGRES_USER"])  # as the image does
        owner = site.start(subcommand=services["web"]["command"][1:]).first_user()
        assert [is_healthy(name) for name in ("postgres", "redis", "web", "worker")] == [True, True, False, False]
        for name in ("worker", "trainer"):
            site.another_machine(name).start(subcommand=services[name]["command"][1:])
        wait_for(lambda: all(map(is_healthy, services)), "every service to be healthy")
        address = owner.upload(pictures.encode(pictures.sign())).json()["url"]
        assert wait_for(lambda: pictures.NOTICE in owner.http.get(address).text, "the text")

        def log_in(forwarded_for, password):
            """Through a proxy whose own address nothing names, as Docker's gateway is."""
            gateway = httpx.HTTPTransport(local_address="127.0.0.2")
            person = Person(site.address, transport=gateway, headers={"X-Forwarded-For": forwarded_for})
            person.http.get("/login/")
            return person.post("/login/", {"username": "owner", "password": password})

        guesses = [log_in(f"198.51.100.{made_up}, 192.0.2.1", "a guess").status_code for made_up in range(5)]
        assert (guesses[-1], log_in("192.0.2.1", PASSWORD).status_code) == (429, 429)
        assert log_in("192.0.2.2", PASSWORD).url.path == owner.library


@pytest.fixture
def behind_tls(installation, tmp_path):
    port, site = servers.free_port(), installation
    site.port = inner = servers.free_port()
    site.env |= {"TEXTSIFT_URL": f"https://localhost:{port}", "TEXTSIFT_MAX_UPLOAD_MB": "5"}
    servers.make_certificate(tmp_path)
    server = (ROOT / "docker/nginx.conf").read_text().replace("/etc/ssl/textsift", str(tmp_path))
    server = server.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8000", f":{inner}")
    spools = "".join(
        f"{kind}_temp_path {tmp_path}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(f"daemon off; pid {tmp_path}/pid; events {{}} http {{ {spools}\n{server} }}")
    nginx = [
        servers.program("nginx", "apt-get install nginx-light"),
        "-e",
        tmp_path / "errors",
        "-c",
        tmp_path / "nginx.conf",
    ]
    with subprocess.Popen(nginx) as proxy:
        try:
            site.start_with_one_reader()
            site.inner, site.trust = (
                f"http://127.0.0.1:{inner}",
                ssl.create_default_context(cafile=tmp_path / "fullchain.pem"),
            )

            def answers():
                with contextlib.suppress(httpx.TransportError):
                    return httpx.get(f"{site.address}/healthz", verify=site.trust, trust_env=False).is_success

            wait_for(answers, "the proxy")
            yield site
        finally:
            proxy.terminate()


def test_behind_a_tls_proxy(behind_tls):
    site = behind_tls
    assert site.run("manage", "check", "--deploy", "--fail-level", "WARNING").returncode == 0
    owner = Person(site.address, verify=site.trust)
    owner.sign_up(site.link, "owner", team="Archive")
    assert all(cookie.secure for cookie in owner.http.cookies.jar)
    headers = owner.http.get(owner.library).headers
    assert "max-age" in headers["Strict-Transport-Security"]
    assert headers["Content-Security-Policy"].startswith("default-src 'self';")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert f"{site.address}/join/" in owner.post(f"{owner.library}invitations/", {"role": "viewer"}).text

    with owner.socket(owner.library, site.trust, Origin=site.address) as socket:
        assert owner.upload(pictures.encode(pictures.sign()) + bytes(3_000_000)).status_code == 201
        assert pictures.NOTICE in html_until(socket, 'data-state="done"')
    for origin in (site.address.replace("https", "http"), "https://localhost", "null"):
        assert refusal(owner, owner.library, ssl=site.trust, Origin=origin) == 404
    plain = httpx.get(f"{site.inner}/login/", trust_env=False)
    assert (plain.status_code, plain.headers["Location"]) == (301, f"{site.address}/login/")
    assert httpx.get(f"{site.inner}/healthz", trust_env=False).is_success
