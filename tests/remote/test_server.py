"""The protocol and its guards. Every connection goes to the test's own server."""

import contextlib
import json
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from covey import App, Name, Time
from covey.cli.game_file import app_in, import_file
from covey.reloading.reloader import Reloader
from covey.remote import Remote, RemoteError, RemotePlugin, limits
from covey.replay import record, replay

SPAWN = b'{"jsonrpc": "2.0", "id": 1, "method": "world.spawn_entity"}'


def dial(port):
    return socket.create_connection(("127.0.0.1", port), timeout=60)


def exchange(client, data):
    with dial(client.port) as connection, connection.makefile("rb") as answer:
        connection.sendall(data.replace(b"TOKEN", client.token.encode()))
        return answer.read()


def http(body=SPAWN, method="POST", path="/TOKEN", **changes):
    usual = {"Host": "127.0.0.1", "Content-Type": "application/json", "Content-Length": len(body)}
    headers = usual | {name.replace("_", "-"): value for name, value in changes.items()}
    lines = [f"{name}: {value}" for name, value in headers.items() if value is not None]
    return "\r\n".join([f"{method} {path} HTTP/1.1", *lines, "", ""]).encode() + body


REFUSED = {
    "no token": (403, http(path="/")),
    "wrong token": (403, http(path="/" + "0" * 32)),
    "longer token": (403, http(path="/TOKEN0")),
    "token that is not ASCII": (403, http(path="/é")),
    "no token, body not sent": (403, http(b"", path="/", Content_Length=1 << 20)),
    "no token, announced": (403, http(b"", path="/", Content_Length=9, Expect="100-continue")),
    "bad first line": (400, http(path="/TOKEN and more")),
    "token for a version": (400, b"POST / /TOKEN\r\n\r\n"),
    "page": (403, http(Origin="https://example.invalid")),
    "local page": (403, http(Origin="http://127.0.0.1")),
    "file page": (403, http(Origin="null")),
    "rebound": (403, http(Host="example.invalid:15702")),
    "lookalike": (403, http(Host="127.0.0.1.example.invalid")),
    "two hosts": (403, http(host="example.invalid")),
    "no host": (403, http(Host=None)),
    "form": (415, http(Content_Type="text/plain; application/json")),
    "no type": (415, http(Content_Type=None)),
    "preflight": (405, http(b"", "OPTIONS", Origin="https://example.invalid")),
    "get": (405, http(method="GET")),
    "chunked": (411, http(Transfer_Encoding="chunked")),
    "no length": (411, http(Content_Length=None)),
    "negative length": (411, http(Content_Length=-1)),
    "large": (413, http(SPAWN.ljust((1 << 20) + 1))),
    "large, announced": (413, http(b"", Content_Length=10**12, Expect="100-continue")),
    "long header": (431, http(Cookie="x" * 17_000)),
    "long first line": (431, b"x" * 17_000),
    "not http": (400, b"hello\r\n\r\n"),
}


@pytest.mark.parametrize(("status", "data"), REFUSED.values(), ids=REFUSED)
def test_refused_requests(connect, status, data):
    client = connect()
    head, _, body = client.meanwhile(exchange, client, data).partition(b"\r\n\r\n")
    assert int(head.split()[1]) == status
    assert b"access-control" not in head.lower()
    assert client.token.encode() not in head + body
    assert json.loads(body)["error"]["code"] == -32600
    assert len(client.world) == 0


def test_accepted_requests(connect):
    client = connect()
    for data in (
        http(Host="LocalHost:9", Content_Type="Application/JSON; charset=utf-8"),
        http(SPAWN.ljust(1 << 20), Expect="100-continue"),
        http(b"\xef\xbb\xbf" + SPAWN, path="/TOKEN/"),
    ):
        assert b"200 OK" in client.meanwhile(exchange, client, data)
    assert len(client.world) == 3
    assert client.world.resource(Remote)._server.socket.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize(
    ("code", "body"),
    [
        (-32700, b""),
        (-32700, SPAWN[:-1]),
        (-32700, b'"\xff"'),
        (-32700, SPAWN.replace(b"1", b"NaN")),
        (-32700, SPAWN.replace(b"1", b"1e999")),
        (-32700, b"[" * 100_000),
        (-32600, b"[]"),
        (-32600, b"7"),
        (-32600, SPAWN.replace(b"2.0", b"1.0")),
        (-32600, SPAWN.replace(b"1", b"[]")),
        (-32600, b"[" + b",".join([SPAWN] * 101) + b"]"),
        (-32601, SPAWN.replace(b"spawn_entity", b"spawn")),
        (-32602, SPAWN[:-1] + b', "params": [1]}'),
        (-32602, SPAWN[:-1] + b', "params": {"component": {}}}'),
    ],
    ids=lambda each: str(each)[:40],
)
def test_bad_bodies(connect, code, body):
    client = connect()
    assert client.send(body)["error"]["code"] == code
    assert len(client.world) == 0


def test_batches_and_notifications(connect):
    client = connect()
    notification = {"jsonrpc": "2.0", "method": "world.spawn_entity"}
    assert client.send(notification) is None
    assert client.send([notification, notification | {"method": "none"}]) is None
    replies = client.send([notification, 5, client.request("world.query", "é", limit=0)])
    assert (replies[0]["id"], replies[0]["error"]["code"]) == (None, -32600)
    assert replies[1:] == [{"jsonrpc": "2.0", "id": "é", "result": []}]
    assert len(client.world) == 3


def test_a_batch_that_takes_long_lets_frames_run(connect, monkeypatch):
    client, clock = connect(), iter(range(10**9))
    read = "world.get_resources", {"resource": "Time"}
    monkeypatch.setattr("covey.remote.exchange.time.thread_time", lambda: next(clock))
    monkeypatch.setattr(limits, "SLICE_SECONDS", 2.5)
    frames = [each["result"]["value"]["frame"] for each in client.batch(*[read] * 4)]
    assert [each - frames[0] for each in frames] == [0, 0, 1, 1]


def test_a_call_that_timed_out_is_never_made(connect):
    client = connect(timeout=0.05)
    assert client.post(SPAWN)["error"]["code"] == -32000
    client.app.update()
    client.app.update()
    assert len(client.world) == 0


def test_a_slow_client_is_cut_off(connect, monkeypatch):
    client = connect()
    with dial(client.port) as silent:
        silent.sendall(b"POST")
        assert client("world.query") == []
    monkeypatch.setattr(limits, "TRANSFER_SECONDS", 0.1)
    with dial(client.port) as connection, pytest.raises(ConnectionError):
        for byte in http(Cookie="x" * 2000):
            connection.sendall(bytes([byte]))
            time.sleep(0.01)
    assert len(client.world) == 0


def test_connections_are_limited(connect, monkeypatch):
    monkeypatch.setattr(limits, "TRANSFER_SECONDS", 60)
    client = connect()
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(dial(client.port)) for _ in range(17)]
        assert connections[16].recv(1) == b""
        connections[15].sendall(http(method="GET"))
        assert connections[15].recv(12) == b"HTTP/1.1 405"


def test_a_port_in_use_and_closing(connect):
    first = connect()
    with App().add_plugins(RemotePlugin(first.port)) as second:
        with pytest.raises(RemoteError, match=f"port {first.port} .* in use"):
            second.update()
        waiting = first.pool.submit(first.post, SPAWN)
        while not first.world.resource(Remote)._waiting:
            time.sleep(0.001)
        first.app.close()
        assert "has closed" in waiting.result()["error"]["message"]
        assert connect(second)("world.query") == []


def test_each_app_has_a_token_of_its_own(connect):
    first, second = connect(), connect()
    assert len(first.token) == 32 and first.token != second.token
    assert first.world.resource(Remote).listen().endswith(first.token)


def test_without_a_token_any_path_serves_and_the_other_guards_stay(connect):
    client = connect(App(threads=1).add_plugins(RemotePlugin(0, 60, require_token=False)))
    assert client.world.resource(Remote).listen() == f"http://127.0.0.1:{client.port}"
    for path in ("/", "/jsonrpc"):
        assert b"200 OK" in client.meanwhile(exchange, client, http(path=path))
    assert b"403 Forbidden" in client.meanwhile(exchange, client, http(Origin="null"))
    assert len(client.world) == 2


def test_a_server_that_starts_by_itself_prints_its_url_once(capsys):
    with App().add_plugins(RemotePlugin(0)) as app:
        app.update()
        app.update()
        url = app.world.resource(Remote).listen()
    assert capsys.readouterr().err == f"Remote access is at {url}\n"


def test_bad_options():
    for options in ({"port": 65536}, {"port": "80"}, {"timeout": 0}, {"require_token": "no"}):
        with pytest.raises(ValueError, match=next(iter(options))):
            RemotePlugin(**options)
    with pytest.raises(ValueError, match="already"):
        App().add_plugins(RemotePlugin(1), RemotePlugin(2))


def test_a_recording_refuses_edits_and_replays_without_the_plugin(connect, tmp_path):
    def create_app():
        app = App(threads=1)
        app.world.spawn(Name("a"))
        return app

    client = connect(create_app())
    with record(client.app, tmp_path / "run"):
        assert client.refusal("world.spawn_entity")[0] == -32002
        client("covey.step", frames=2)
        assert len(client("world.query", data={"option": "all", "has": ["ChildOf"]})) == 1
        client("covey.resume")
    with create_app() as again:
        replay(again, tmp_path / "run")
        assert again.world.checksum() == client.world.checksum()
        assert again.world.resource(Time).frame >= 3
    assert client("world.spawn_entity")


GAME = """
from covey import *
from covey.remote import RemotePlugin

class Coin(Component):
    worth: int = 1

def look(coins: Query[Coin], world_time: Res[Time]): ...

def leave(world: World):
    if len(world.query(Name)):
        world.send(AppExit(7))

app = App(threads=1).add_systems(Update, look, leave)
app.world.spawn(Coin())
"""


def test_it_lasts_through_a_reload(connect, tmp_path, monkeypatch):
    for name in ("path", "argv"):
        monkeypatch.setattr(sys, name, getattr(sys, name)[:])
    path, source = tmp_path / "remote_game.py", GAME + "app.add_plugins(RemotePlugin(0))"
    path.write_text(source)
    module = import_file(path)
    try:
        reloader = Reloader(app := app_in(module, path), tmp_path, lambda: app_in(module, path))
        client = connect(app)
        client("world.query")
        path.write_text(source.replace("worth: int = 1", "worth: int = 1\n    shine: int = 2"))
        reloader.reload()
        (row,) = client("world.query", data={"components": ["Coin"]})
        assert row["components"] == {"Coin": {"worth": 1, "shine": 2}}
    finally:
        del sys.modules[module.__name__]


@pytest.mark.parametrize("more", [(), ("--remote-no-token",)])
def test_the_command_line_with_watch(tmp_path, more):
    (path := tmp_path / "game.py").write_text(GAME)
    options = ["--headless", "--watch", "--remote-port", "0", *more]
    command = [sys.executable, "-m", "covey", "run", path, *options]

    def call(method, **params):
        connection = HTTPConnection(url.netloc, timeout=60)
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        connection.request("POST", url.path, body, {"Content-Type": "application/json"})
        with connection.getresponse() as response:
            return json.load(response)["result"]

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as game:
        try:
            url = urlsplit(game.stderr.readline().strip().removeprefix("Remote access is at "))
            assert bool(url.path) == (not more)
            paused = call("covey.pause")["frame"]
            assert call("covey.step", frames=5)["frame"] == paused + 5
            call("covey.resume")
            path.write_text(GAME.replace("class Coin(Component", "class Coin(Component, name='C'"))
            assert "Reloaded" in game.stderr.readline()
            assert "C" in call("world.list_components")
            call("world.spawn_entity", components={"Name": {}})
            assert game.wait(60) == 7
        finally:
            game.kill()
