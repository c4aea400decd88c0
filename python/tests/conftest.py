"""Each test runs in a folder of its own, and can start servers on loopback."""

import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def serve():
    """Start the package's own command as a server, and return it with its address."""
    servers = []

    def start(*arguments):
        command = [sys.executable, "-m", "snapback", "serve", *arguments, "--listen", "127.0.0.1:0"]
        server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        servers.append(server)
        return server, next(line.split()[1] for line in server.stdout if line.startswith("address: "))

    yield start
    for server in servers:
        server.kill()
        server.communicate()
