"""The site's generated pages. `.ci/run` builds the site itself, which checks all its links."""

import importlib
import sys
from pathlib import Path

import griffe
import pytest

sys.path.append(str(Path(__file__).parents[1]))  # The site's scripts are not installed.

from manual import DOCS, gallery
from manual.api_members import InternalConstructors
from manual.gallery import PICTURES, Example, examples
from manual.pages import convert, site_files
from manual.record_fields import RecordFields
from manual.reference import SOURCES, public_modules

PAGE = DOCS / "start" / "tutorial.md"


def test_the_examples_that_draw_have_pictures_and_no_others_do():
    """Take one with `python -m manual.pictures NAME`."""
    assert set(PICTURES.glob("*.webp")) == {x.picture for x in examples() if x.drawing_script}


def test_every_example_has_a_summary_and_a_page():
    files = site_files()
    for example in examples():
        assert example.summary, example.path
        assert example.summary in files[f"examples/{example.path.stem}.md"].decode()


def test_a_folder_is_an_example(tmp_path, monkeypatch):
    for name in ("trails/game.py", "trails/build/game.py", "__pycache__/game.py"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text('"""Comets leave trails."""\nDefaultPlugins()')
    monkeypatch.setattr(gallery, "EXAMPLES", tmp_path)
    (example,) = examples()
    assert example == Example(tmp_path / "trails")
    assert example.drawing_script == tmp_path / "trails" / "game.py"
    assert example.summary == "Comets leave trails."
    (tmp_path / "trails" / "README.md").write_text("# Trails\n\nA [plugin](a.md)\nof yours.\n\nB.")
    assert example.summary == "A plugin of yours."


@pytest.mark.parametrize(
    ("on_github", "on_site"),
    [
        ("[a](../../examples/cube.py)", "[a](../examples/cube.md)"),
        ("[a](../../examples)", "[a](../examples/index.md)"),
        ("[`a`](../../src/covey/math#L1)", "[`a`](../source/src-covey-math.md)"),
        ("[a](../../README.md#speed)", "[a](../source/readme-md.md#speed)"),
        ("[a](../speed.md#b) [c](#d) [e](https://f.org)", None),
        ("`a[0](b)`\n```python\na[0](b)\n```", None),
        (r"| `A \| None` |", "| `A | None` |"),
    ],
)
def test_a_page_for_github_is_converted_for_the_site(on_github, on_site):
    assert convert(on_github, PAGE)[0] == (on_site or on_github)


def test_a_link_to_a_missing_file_stops_the_build():
    with pytest.raises(FileNotFoundError, match=r"tutorial\.md links to gone\.py"):
        convert("[a](gone.py)", PAGE)


@pytest.fixture(scope="module")
def read():
    extensions = griffe.load_extensions(RecordFields, InternalConstructors)
    return griffe.load(
        "covey", search_paths=[SOURCES], allow_inspection=False, extensions=extensions
    )


def test_the_reference_shows_only_constructors_that_a_game_calls(read):
    assert not read["Commands"].parameters
    assert "fixed_hz" in read["App"].parameters


def test_the_reference_shows_a_records_fields_as_its_constructors_parameters(read):
    shown, real = {}, {}
    for module in map(importlib.import_module, public_modules()):
        for name in module.__all__:
            cls, path = getattr(module, name), f"{module.__name__}.{name}".removeprefix("covey.")
            schema = getattr(cls, "__schema__", None)
            if schema and schema.fields and not read[path]["__init__"].lineno:
                real[path] = [each.name for each in schema.fields if each.name[0] != "_"]
                # Second names for parts of fields, such as `Transform.x`, come after these.
                shown[path] = [each.name for each in read[path].parameters][1 : len(real[path]) + 1]
    assert shown == real
    assert "sprite.Sprite" in shown
    emitter = read["particles.ParticleEmitter"]
    assert str(emitter.parameters["despawn"].default) == "False"
    assert emitter["despawn"].docstring.value
