"""Servers on loopback: a real OpenSearch node, and a proxy that makes it misbehave."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import requests


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextlib.contextmanager
def opensearch_node(program):
    home = Path(program).resolve().parents[1]
    home = home / "libexec/opensearch" if (home / "libexec/opensearch").exists() else home
    (home / "plugins").mkdir(exist_ok=True)  # conda-forge's package lacks this empty folder
    port = free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(home / "config", folder / "config")
        (folder / "config/jvm.options").write_text(
            "".join(
                line for line in (home / "config/jvm.options").open() if "logs/" not in line
            ).replace("agent/", f"{home}/agent/")
        )
        user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        for path in [folder, *folder.rglob("*")] if user else ():
            shutil.chown(path, user)
        settings = {
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "discovery.type": "single-node",
            "path.data": folder / "data",
            "path.logs": folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        java = next(home.parents[1].glob("lib/jvm"), os.environ.get("JAVA_HOME", ""))
        environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": str(java),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
        }
        environment["OPENSEARCH_JAVA_OPTS"] = (
            "-Xms1g -Xmx1g -XX:TieredStopAtLevel=1 -XX:-AlwaysPreTouch"
        )
        command = [
            home / "bin/opensearch",
            *(f"-E{key}={value}" for key, value in settings.items()),
        ]
        with (folder / "log").open("w") as log:
            node = subprocess.Popen(
                command, user=user, env=environment, cwd=folder, stdout=log, stderr=log
            )
        try:
            url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 240
            while not _is_ready(url):
                assert node.poll() is None and time.monotonic() < deadline, (
                    folder / "log"
                ).read_text()[-3000:]
                time.sleep(0.2)
            yield url
        finally:
            node.kill()
            node.wait()


def _is_ready(url):
    with contextlib.suppress(requests.ConnectionError):
        return requests.get(f"{url}/_cluster/health?wait_for_status=green").ok


@contextlib.contextmanager
def proxy(url, interfere, tls=None):
    """`interfere(request, body, forward)` gives a status and a body, or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            def forward(data):
                reply = requests.request(
                    self.command,
                    url + self.path,
                    data=data,
                    headers={"Content-Type": "application/json"},
                )
                return reply.status_code, reply.content

            if answer := interfere(
                self, self.rfile.read(int(self.headers.get("Content-Length", 0))), forward
            ):
                self.send_response(answer[0])
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", len(answer[1]))
                self.end_headers()
                self.wfile.write(answer[1])

        disable_nagle_algorithm = True
        do_GET = do_POST = do_PUT = do_DELETE = handle_any

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}"
        server.shutdown()
