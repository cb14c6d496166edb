"""PostgreSQL, Redis and S3, set up as other people set them up."""

import pytest

from tests.support import pictures, servers
from tests.support.installation import wait_for


def shell(site, *statements):
    result = site.run("manage", "shell", "--no-imports", "-c", "\n".join(statements))
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_redis_over_tls_must_prove_its_name(installation, tmp_path):
    servers.make_certificate(tmp_path)
    redis, port = servers.Redis(), servers.free_port()
    files = ["--tls-cert-file", tmp_path / "fullchain.pem", "--tls-key-file", tmp_path / "privkey.pem"]
    redis.arguments = ("redis-server", "--requirepass", redis.password, "--tls-port", str(port), *files)
    redis.arguments += ("--tls-auth-clients", "no", "--save", "")

    def is_reached(host, options=""):
        installation.env["TEXTSIFT_BROKER_URL"] = f"rediss://:{redis.password}@{host}:{port}/0{options}"
        return shell(installation, "from webapp.jobs import queue", "print(queue.call_a_worker('reading'))") == "True\n"

    trust = f"?ssl_ca_certs={tmp_path / 'fullchain.pem'}"
    with redis:
        assert not is_reached("localhost")
        assert is_reached("localhost", trust)
        assert not is_reached("127.0.0.1", trust)
        assert is_reached("127.0.0.1", "?ssl_cert_reqs=none")


@pytest.mark.both_stacks
def test_no_optional_checksum_is_sent_to_a_bucket(on_cluster):
    sent = shell(
        on_cluster,
        "from django.conf import settings",
        "from webapp.assets import bucket, store",
        "events = bucket.Bucket.at(settings.STORAGE_URL).client.meta.events",
        "events.register('before-send.s3', lambda request, **_: print(*request.headers))",
        "for size in (10, 20_000_000): store.write('a', bytes(size)); assert len(store.file('a').read_bytes()) == size",
    ).lower()
    assert ("authorization" in sent, "checksum" in sent, "trailer" in sent) == (True, False, False)


@pytest.mark.both_stacks
def test_under_the_locale_c_every_script_is_found_through_an_index(on_cluster, cluster):
    site = on_cluster
    site.env["TEXTSIFT_DATABASE_URL"] = cluster.postgresql.new_database(options="TEMPLATE template0 LOCALE 'C'")
    api = site.start("--workers=1", "--trainers=0").api()
    asset = api.post("/assets", files={"file": pictures.encode(pictures.sign("Harbour\nStation\nBridge"))}).json()["id"]
    lines = wait_for(lambda: api.get(f"/assets/{asset}").json()["lines"], "the reading")
    texts = ["Закрыто на ремонт", "今日休息营业", "Harbour café"]
    for line, text in zip(lines, texts, strict=True):
        api.post(f"/lines/{line['id']}/review", json={"verdict": "correct", "text": text}).raise_for_status()
    for query, text in zip(("РЕМОНТ", "休息", "café"), texts, strict=True):
        assert [hit["text"] for hit in api.get("/search", params={"q": query}).json()["items"]] == [text]

    plan = shell(
        site,
        "from django.db import connection",
        "from webapp.review.models import Entry",
        "from webapp.search import finding",
        "first = Entry.objects.filter(state='corrected').first()",
        "other = {**first.wording(), 'team': first.team, 'asset': first.asset, 'rank': 0}",
        "Entry.objects.bulk_create(Entry(plain=f' билет {n} ', folded=f' билет {n} ', **other) for n in range(5000))",
        "cursor, connection.force_debug_cursor = connection.cursor(), True",
        "cursor.execute('VACUUM ANALYZE')",
        "finding.find(first.team, finding.Query('ремонт'), 1)",
        "search = next(query['sql'] for query in connection.queries if 'LIKE' in query['sql'])",
        "print(cursor.execute('EXPLAIN ANALYZE ' + search).fetchall())",
    )
    assert "Index Scan on search_index_in_ascii" in plan
