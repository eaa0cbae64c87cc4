import json
from concurrent.futures import ThreadPoolExecutor, wait
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from covey import App
from covey.remote import Remote, RemotePlugin


class Refused(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


class Client:
    """It asks from another thread, while this one runs the game."""

    def __init__(self, app):
        self.app, self.world = app, app.world
        url = urlsplit(app.world.resource(Remote).listen())
        self.port, self.token = url.port, url.path.removeprefix("/")
        self.pool = ThreadPoolExecutor(2)

    def post(self, body):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        connection.request("POST", f"/{self.token}", data, {"Content-Type": "application/json"})
        with connection.getresponse() as response:
            return json.loads(response.read() or "null")

    def meanwhile(self, function, *arguments):
        future = self.pool.submit(function, *arguments)
        while wait([future], 0.001).not_done:
            self.app.update(1 / 60)
        return future.result()

    def send(self, body):
        return self.meanwhile(self.post, body)

    def batch(self, *calls):
        return self.send([self.request(m, number, **p) for number, (m, p) in enumerate(calls)])

    @staticmethod
    def request(method, id=1, **params):
        return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}

    def __call__(self, method, **params):
        reply = self.send(self.request(method, **params))
        if "error" in reply:
            raise Refused(**reply["error"])
        return reply["result"]

    def refusal(self, method, **params):
        with pytest.raises(Refused) as caught:
            self(method, **params)
        return caught.value.code, str(caught.value)


@pytest.fixture
def connect():
    clients = []

    def connect(app=None, timeout=60):
        app = app or App(threads=1)
        if not app.world.has_resource(Remote):
            app.add_plugins(RemotePlugin(0, timeout))
        clients.append(Client(app))
        return clients[-1]

    yield connect
    for client in clients:
        client.app.close()
        client.pool.shutdown()
