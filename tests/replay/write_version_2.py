"""Run this file to write files/version-2.replay again, as long as format 2 is unreleased."""

from pathlib import Path

from conftest import Walk

from covey.replay import record

if __name__ == "__main__":
    path = Path(__file__).parent / "files" / "version-2.replay"
    with Walk.create_app() as app, record(app, path, checksum_every=1):
        Walk.play(app)
