"""Assets that the game's code makes as it is loaded."""

from covey.assets import AssetServer, Handle, LoadState
from covey.reloading.fingerprints import fingerprint
from covey.reloading.refusal import needs_restart
from covey.tooling.assets import AssetEntry


def made_in_code(server: AssetServer) -> dict[int, AssetEntry]:
    entries = server._catalogue.entries.values()
    made = (each for each in entries if each.address is None or each.is_named)
    return {each.id: each for each in made if each.state is LoadState.LOADED}


def check_numbering(count_before: int, scratch: AssetServer) -> None:
    """Without a name, an asset is known by how many were made before it."""
    if scratch._count != count_before:
        error = needs_restart("The game makes another number of assets that have no name")
        error.add_note('Assets with names can come and go: assets.add(value, name="ball").')
        raise error


def take_assets(live: AssetServer, scratch: AssetServer) -> None:
    present = made_in_code(live)
    for number, entry in made_in_code(scratch).items():
        assert entry.kind is not None
        old = present.get(number)
        is_edited = old is not None and fingerprint(old.value) != fingerprint(entry.value)
        if is_edited or (old is None and entry.is_named):
            live._replace(Handle.from_id(number), entry.value, entry.kind)
