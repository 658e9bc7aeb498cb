"""A store in a bucket, on moto's S3 server on loopback."""

import os
import re
import threading

import boto3
import pytest
import s3fs
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server
from werkzeug.wrappers import Response

import lexsieve
from support import JUDGED, SAMPLE_DOCS

STORE = "s3://bucket/new/store"
ERROR = "<Error><Code>{}</Code><Message>Try again later.</Message></Error>"


class S3:
    """moto, behind a gate that can fail the requests that match `failing`."""

    def __init__(self):
        self.failing, self.failure, self.requests = None, (503, "SlowDown"), []
        self._moto = DomainDispatcherApplication(lambda _: create_backend_app("s3"))

    def __call__(self, environ, respond):
        self.requests.append(request := f"{environ['REQUEST_METHOD']} {environ['PATH_INFO']}")
        if self.failing and re.fullmatch(self.failing, request):
            environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
            status, code = self.failure
            return Response(ERROR.format(code), status)(environ, respond)
        return self._moto(environ, respond)

    def objects(self):
        found = self.client.list_objects_v2(Bucket="bucket").get("Contents", [])
        return [item["Key"] for item in found]

    def key(self, ending):
        return next(key for key in self.objects() if key.endswith(ending))


@pytest.fixture
def s3(monkeypatch):
    service = S3()
    server = make_server("127.0.0.1", 0, service, threaded=True)
    endpoint = f"http://127.0.0.1:{server.server_port}"
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": "made-up",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_MAX_ATTEMPTS": "1",
        "NO_PROXY": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(s3fs.S3FileSystem, "retries", 1)
    s3fs.S3FileSystem.clear_instance_cache()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    service.client = boto3.Session().client("s3", endpoint_url=endpoint)
    service.client.create_bucket(Bucket="bucket")
    yield service
    service.failing = None
    for key in service.objects():  # moto's state outlives its server
        service.client.delete_object(Bucket="bucket", Key=key)
    server.shutdown()
    server.server_close()


def rewritten(documents):
    return list(lexsieve.rewrite(documents, "NP"))


def test_tag_rewrite_and_run_on_a_new_prefix(here, s3):
    here.lexsieve("tag", SAMPLE_DOCS, "--out", STORE)
    local = lexsieve.tag(SAMPLE_DOCS, here / "local").folder
    assert sorted(s3.objects()) == sorted(f"new/store/{name}" for name in os.listdir(local))
    assert rewritten(STORE) == rewritten(local)
    study = [*JUDGED, "--engine", "smart", "--variants", "FT,NP"]
    assert here.results("run", STORE, *study) == here.results("run", local, *study, "--out", "b")


def test_a_failed_build_resumes_and_a_new_text_replaces_the_old(s3):
    s3.failing = r"PUT .*\.tags\.npz"
    with pytest.raises(lexsieve.LexsieveError, match="run the command again"):
        lexsieve.tag(SAMPLE_DOCS, STORE)
    s3.failing, s3.requests, old_text = None, [], s3.key("text.npz")
    lexsieve.tag(SAMPLE_DOCS, STORE)
    assert f"PUT /bucket/{old_text}" not in s3.requests
    assert rewritten(STORE) == rewritten(SAMPLE_DOCS)

    lexsieve.tag([lexsieve.Document("1", {"text": "The bees are in the hive."})], STORE)
    assert old_text not in s3.objects()
    assert len(rewritten(STORE)) == 1


def test_a_mistyped_bucket_is_not_created(here, s3):
    assert "no such bucket" in here.refusal("tag", SAMPLE_DOCS, "--out", "s3://bukcet/store")
    assert [bucket["Name"] for bucket in s3.client.list_buckets()["Buckets"]] == ["bucket"]


@pytest.mark.parametrize("failure", [(503, "SlowDown"), (403, "AccessDenied")])
@pytest.mark.parametrize("file", ["lexsieve.json", "text.npz", "tags.npz"])
def test_a_failed_read_is_not_damage(s3, file, failure):
    lexsieve.tag(SAMPLE_DOCS, STORE)
    s3.failing, s3.failure = f"(GET|HEAD) .*{file}", failure
    with pytest.raises(lexsieve.LexsieveError, match="run the command again") as refusal:
        rewritten(STORE)
    assert not re.search("(?i)delete|damaged", str(refusal.value))


def test_real_damage_is_called_so(s3):
    lexsieve.tag(SAMPLE_DOCS, STORE)
    key = s3.key("tags.npz")
    s3.client.put_object(Bucket="bucket", Key=key, Body=b"PK\x03\x04 and no more")
    with pytest.raises(lexsieve.LexsieveError, match="damaged"):
        rewritten(STORE)
    s3.client.delete_object(Bucket="bucket", Key=key)
    with pytest.raises(lexsieve.LexsieveError, match=r"damaged.*missing"):
        rewritten(STORE)


def test_a_store_on_a_file_system_with_folders(here):
    for url in ("memory://shared/store", (here / "a store").as_uri()):
        lexsieve.tag(SAMPLE_DOCS, url)
        assert rewritten(url) == rewritten(SAMPLE_DOCS)
