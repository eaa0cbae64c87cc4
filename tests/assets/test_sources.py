import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from covey import AssetError
from covey.assets import HttpSource, PackageSource, Source


@pytest.mark.parametrize("zipped", [False, True])
def test_package_data(game, tmp_path, monkeypatch, zipped):
    place = tmp_path / "game.zip"
    with zipfile.ZipFile(place, "w") as archive:
        archive.writestr("packed_game/__init__.py", "")
        archive.writestr("packed_game/data/a.pack", '{"read": ["art/hero.txt"]}')
        archive.writestr("packed_game/data/art/hero.txt", "hero")
        if not zipped:
            archive.extractall(place := tmp_path / "site")
    monkeypatch.syspath_prepend(place)
    game.server.add_source("own", PackageSource("packed_game", "data"))
    del sys.modules["packed_game"]
    assert game.packs.get(game.loaded("own://a.pack")).read == [b"hero"]
    assert "Did you mean 'art/hero.txt'?" in game.problem("own://art/heor.txt")


def test_a_missing_package_is_refused():
    with pytest.raises(AssetError, match="Name an installed package"):
        PackageSource("covey_has_no_such_package")


def test_memory_has_the_same_spelling_rules(game):
    game.memory.write(".\\art\\hero.txt", bytearray(b"hero"))
    assert game.texts.get(game.loaded("mem:///art/./hero.txt")) == "hero"
    assert "Did you mean 'art/hero.txt'?" in game.problem("mem://art/Hero.txt")
    assert "no source 'mme'. Did you mean 'mem'?" in game.problem("mme://art/hero.txt")


def test_a_source_of_your_own(game):
    class Echo(Source):
        def read(self, path):
            return path.encode() if path != "text.txt" else path

    game.server.add_source("echo", Echo())
    assert game.texts.get(game.loaded("echo://a\\b.txt")) == "a/b.txt"
    assert "Echo.read gave str, not bytes" in game.problem("echo://text.txt")


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, headers, body = self.server.pages.get(self.path, (404, {}, b""))
        if status is None:
            self.server.ended.wait(20)
            return
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments): ...


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    sites = []

    def start(pages):
        site = ThreadingHTTPServer(("127.0.0.1", 0), Site)
        site.pages, site.asked, site.ended = pages, [], threading.Event()
        site.url = f"http://127.0.0.1:{site.server_port}"
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        sites.append(site)
        return site

    yield start
    for site in sites:
        site.ended.set()
        site.shutdown()
        site.server_close()


def test_nothing_is_downloaded_unless_asked_for(game, serve):
    site = serve({"/art/a.txt": (200, {}, b"a")})
    advice = f'add_source("web", HttpSource("{site.url}")), and load "web://art/a.txt"'
    assert advice in game.problem(f"{site.url}/art/a.txt")
    assert site.asked == []


def test_a_download_with_a_relative_path_and_a_redirect(game, serve):
    site = serve(
        {
            "/base/a.pack": (200, {}, '{"read": ["é #1?.bin"]}'.encode()),
            "/base/%C3%A9%20%231%3F.bin": (302, {"Location": "/new place"}, b""),
            "/new%20place": (200, {"Content-Length": "200000"}, b"x" * 200_000),
        }
    )
    game.server.add_source("web", HttpSource(f"{site.url}/base"))
    assert game.packs.get(game.loaded("web://a.pack")).read == [b"x" * 200_000]


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((404, {}, b""), "answered 404 Not Found"),
        ((200, {"Content-Length": "101"}, b""), "over the limit of 100 bytes"),
        ((200, {}, b"x" * 101), "over the limit of 100 bytes"),
        ((200, {"Content-Length": "10"}, b"x"), "broke off with 9 bytes to go"),
        ((302, {"Location": "a.txt"}, b""), "more than 5 times"),
    ],
)
def test_a_bad_download_fails_the_handle(game, serve, page, cause):
    game.server.add_source("web", HttpSource(serve({"/a.txt": page}).url, size_limit=100))
    assert cause in game.problem("web://a.txt")


def test_a_silent_server_times_out(game, serve):
    game.server.add_source("web", HttpSource(serve({"/a.txt": (None, {}, b"")}).url, timeout=0.1))
    assert "over the timeout of 0.1 s" in game.problem("web://a.txt")


def test_a_redirect_to_another_origin_is_not_followed(game, serve):
    other = serve({"/a.txt": (200, {}, b"a")})
    targets = {"/a.txt": f"{other.url}/a.txt", "/b.txt": game.write("b.txt", "b").as_uri()}
    site = serve({path: (302, {"Location": url}, b"") for path, url in targets.items()})
    game.server.add_source("web", HttpSource(site.url))
    assert "another origin" in game.problem("web://a.txt")
    assert "another origin" in game.problem("web://b.txt")
    assert other.asked == []


@pytest.mark.parametrize("url", ["127.0.0.1", "file:///art", "http://", "http://127.0.0.1/?a=1"])
def test_a_bad_base_address_is_refused(url):
    with pytest.raises(ValueError, match="HttpSource takes"):
        HttpSource(url)
