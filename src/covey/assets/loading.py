"""Reading one file and running its loader."""

import os

from covey import AssetError
from covey.assets.context import LoadContext, cause_of
from covey.assets.entry import AssetEntry, LoadResult
from covey.assets.loaders import Loaders, kind_of, recognises
from covey.assets.references import references_to
from covey.assets.sources import IS_FOLDER
from covey.ecs import mistakes


def run_loader(entry: AssetEntry, context: LoadContext, loaders: Loaders) -> LoadResult:
    """It never raises, or the handle would never finish."""
    try:
        outcome = _load(entry, context, loaders)
        if context._given:
            values = [outcome.value, *outcome.parts.values()]
            outcome.inner_references = references_to(context._given, values)
        return outcome
    except BaseException as error:
        return LoadResult(cause=cause_of(error))
    finally:
        context._given = []  # The loader may keep its context.


def _load(entry: AssetEntry, context: LoadContext, loaders: Loaders) -> LoadResult:
    files, address = context._files, context._address
    if (loader := entry.loader) is None:
        file = files.on_disk(address)  # An unknown source is the likelier mistake.
        if file is not None and os.path.isdir(file):
            raise AssetError(IS_FOLDER)
        raise AssetError(loaders.why_none(address.file, entry.wanted))
    data = files.read(address, entry.id)
    loader = next((rival for rival in entry.rivals if recognises(rival, data)), loader)
    value = loader.load(data, context)
    if value is None or not isinstance(value, kind_of(loader)):
        raise AssetError(
            f"{type(loader).__name__}.load returned {mistakes.shown(value)}, "
            f"but its kind is {kind_of(loader).__name__}."
        )
    return LoadResult(value, loader=loader, parts=context._parts, needs=context._needs)
