"""Real pads' numbers, through a mock of glfw: its own table, mappings, and guessed layouts."""

import logging
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from covey import App
from covey.input import Gamepads, PadAxis, PadButton
from covey.window import WindowPlugin, plugin
from covey.window.gamepads import layouts, mappings

from .mock_glfw import call_back, frame

GUID = "03000000341200007856000011010000"
LINE = f"{GUID},Mapped,a:b5,b:b4,leftx:a1,lefttrigger:a2,platform:Linux,"


@dataclass
class Device:
    guid: str = GUID
    name: str = "Plain"
    axes: list = (0, 0, -1, 0, 0, -1)
    buttons: list = 11
    hats: list = 1
    state: SimpleNamespace = None
    """What glfw makes of it, if its table has it."""

    def __post_init__(self):
        self.axes, self.buttons, self.hats = list(self.axes), [0] * self.buttons, [0] * self.hats


def known_device(triggers=-1.0):
    return Device(state=SimpleNamespace(buttons=[0] * 15, axes=[0.0] * 4 + [triggers] * 2))


@pytest.fixture(autouse=True)
def devices(glfw, monkeypatch):
    devices = {}

    def getter(read, absent=None):
        return lambda number: read(devices[number]) if number in devices else absent

    def array(read):
        return getter(lambda device: (read(device), len(read(device))), ([], 0))

    glfw.get_joystick_guid = getter(lambda device: device.guid.encode())
    glfw.get_joystick_name = getter(lambda device: device.name.encode())
    glfw.get_joystick_axes = array(lambda device: device.axes)
    glfw.get_joystick_buttons = array(lambda device: device.buttons + [0] * 4 * len(device.hats))
    glfw.get_joystick_hats = array(lambda device: device.hats)
    glfw.joystick_is_gamepad = glfw.get_gamepad_state = getter(lambda device: device.state)
    glfw.get_gamepad_name = "Pad {}".format
    be_on("linux", monkeypatch)
    for variable in ("SDL_GAMECONTROLLERCONFIG", "SDL_GAMECONTROLLERCONFIG_FILE"):
        monkeypatch.delenv(variable, raising=False)
    return devices


def be_on(platform, monkeypatch):
    for module in (layouts, mappings):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform=platform))


@pytest.fixture
def plug(devices, open_app):
    """Starts a game with this device. It returns the app and its Gamepads."""

    def plug(device, **options):
        devices[0] = device
        frame(app := open_app(**options))
        return app, app.world.resource(Gamepads)

    return plug


def effect_of(app, controls, index, value):
    """The names of the buttons that are held while one control has this value."""
    before, controls[index] = controls[index], value
    frame(app)
    held = [each.name for each in PadButton if app.world.resource(Gamepads).held(each)]
    controls[index] = before
    frame(app)
    return " ".join(held)


@pytest.mark.parametrize("make", [known_device, Device])
def test_pads_come_and_go(glfw, devices, plug, make):
    app, pads = plug(make())
    assert pads.just_connected(0) and pads.axis(PadAxis.LEFT_TRIGGER) == 0
    second = devices[2] = make()
    (second.state or second).buttons[0] = 1
    call_back(glfw.set_joystick_callback, 2, glfw.CONNECTED)
    frame(app)
    assert list(pads.names) == [0, 2] and pads.held(PadButton.SOUTH, 2)
    del devices[2]  # It is found to have gone before glfw says so.
    frame(app)
    frame(app)
    assert pads.just_disconnected(2) and pads.just_released(PadButton.SOUTH)


def test_the_buttons_and_axes_of_a_pad_in_glfws_table(glfw, plug, caplog):
    app, pads = plug(device := known_device())
    pad, places = device.state, {"SOUTH": "A", "EAST": "B", "WEST": "X", "NORTH": "Y"}
    for button in list(PadButton)[:15]:
        code = getattr(glfw, f"GAMEPAD_BUTTON_{places.get(button.name, button.name)}")
        assert effect_of(app, pad.buttons, code, 1) == button.name
    pad.axes[glfw.GAMEPAD_AXIS_LEFT_Y] = -1.0  # away from the player
    pad.axes[glfw.GAMEPAD_AXIS_RIGHT_X] = -1.0
    pad.axes[glfw.GAMEPAD_AXIS_RIGHT_TRIGGER] = 1.0
    frame(app)
    assert [pads.axis(axis) for axis in PadAxis] == [0, 1, -1, 0, 0, 1]
    assert pads.names == {0: "Pad 0"} and not caplog.text


def test_triggers_that_a_pad_lacks_are_at_rest(plug):
    _, pads = plug(known_device(triggers=0.0))
    assert [pads.axis(axis) for axis in PadAxis] == [0] * 6


def test_a_pad_is_ignored_without_the_focus(glfw, plug):
    app, pads = plug(device := known_device())
    device.state.axes[glfw.GAMEPAD_AXIS_LEFT_X] = 1.0
    seen = []
    for focused in (1, 0, 0, 1):
        call_back(glfw.set_window_focus_callback, focused)
        frame(app)
        seen.append(pads.axis(PadAxis.LEFT_X))
    assert seen == [1, 0, 0, 1]


XPAD, BLUETOOTH, SONY = (0, 0, -1, 0, 0, -1), (0, 0, 0, 0, -1, -1), (0, 0, 0, -1, -1, 0)


# The sources are those of SOUTH, WEST, START, DPAD_UP, RIGHT_STICK_RIGHT and LEFT_TRIGGER.
@pytest.mark.parametrize(
    ("platform", "guid", "axes", "buttons", "hats", "sources"),
    [
        ("linux", "030000005e040000120b000017050000", XPAD, 12, 1, "b0 b2 b7 h0 a3 a2"),
        ("linux", "060000005e040000120b00000f050000", XPAD, 11, 1, "b0 b2 b7 h0 a3 a2"),
        ("linux", "030000005e040000000b000011050000", [0] * 6, 15, 1, "b0 b2 b7 h0 a3 a2"),
        ("linux", "050000005e040000130b000023050000", BLUETOOTH, 16, 1, "b0 b3 b11 h0 a2 a5"),
        ("linux", "050000005e040000130b000023050000", [-1] * 6, 15, 1, "b0 b3 b11 h0 a2 a5"),
        ("linux", "03000000de2800000512000010010000", [0] * 4, 24, 3, "b3 b5 b12 b16 a2 b9"),
        ("linux", "030000004c050000f20d000011810000", XPAD, 13, 1, "b0 b3 b9 h0 a3 a2"),
        ("linux", "050000007e0500000920000001800000", [0] * 4, 14, 1, "b0 b3 b10 h0 a2 b7"),
        ("win32", "030000004c050000f20d000000000000", SONY, 15, 1, "b1 b0 b9 h0 a2 a3"),
        ("win32", GUID, [0] * 4, 12, 1, "b1 b0 b9 h0 a2 b6"),
        ("darwin", "030000005e040000130b000023050000", BLUETOOTH, 16, 1, "b0 b3 b11 h0 a2 a5"),
        ("darwin", GUID, XPAD, 15, 0, "b0 b2 b8 b11 a3 a2"),
    ],
)
def test_an_unknown_pad_gets_the_layout_of_its_kind_and_is_logged(
    plug, monkeypatch, caplog, platform, guid, axes, buttons, hats, sources
):
    be_on(platform, monkeypatch)
    app, pads = plug(device := Device(guid, "Nameless", axes, buttons, hats))
    device.axes[:] = BLUETOOTH if all(axes) else axes  # its first report
    lists = {"a": device.axes, "b": device.buttons, "h": device.hats}
    effects = [effect_of(app, lists[each[0]], int(each[1:]), 1) for each in sources.split()]
    assert effects == ["SOUTH", "WEST", "START", "DPAD_UP", "RIGHT_STICK_RIGHT", "LEFT_TRIGGER"]
    (record,) = caplog.records
    assert (
        record.levelname == "WARNING" and guid in record.message and pads.names == {0: "Nameless"}
    )


def test_a_throttle_that_rests_at_one_end_pushes_no_stick(plug):
    _, pads = plug(Device(axes=[0, 0, 0, 1], buttons=12))
    assert pads.connected() and [pads.axis(axis) for axis in PadAxis] == [0] * 6


@pytest.mark.parametrize(
    "device",
    [
        Device(name="Pad Motion Sensors", buttons=0, hats=0),
        Device(name="Pad Touchpad", buttons=4, hats=0),
        Device("03000000ce260000a201000010010000", "LED Controller"),
    ],
)
def test_other_devices_are_no_pads_even_with_a_pads_guid(plug, monkeypatch, caplog, device):
    fields = ",".join(map(":".join, zip("abxy", ("b0", "b1", "b2", "b3"), strict=True)))
    more = "back:b8,start:b9,guide:b10,leftx:a0,lefty:a1,dpup:h0.1,dpdown:h0.4"
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG", f"{GUID},Pad,{fields},{more}")
    with caplog.at_level(logging.INFO, "covey"):
        assert not plug(device)[1].connected()
    assert device.name in caplog.text


def test_every_kind_of_binding(plug, monkeypatch):
    fields = "a:+a0,b:-a0,x:a2,lefty:a1~,+rightx:b0,-rightx:h0.8,lefttrigger:-a3,righttrigger:b1"
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG", f"{GUID},Odd,{fields},paddle1:b9")
    app, _ = plug(device := Device())
    axes, buttons = device.axes, device.buttons
    for controls, index, value, effect in [
        (buttons, 9, 1, ""),
        (axes, 0, 1, "SOUTH"),
        (axes, 0, -1, "EAST"),
        (axes, 0, 0.4, ""),
        (axes, 2, 0.2, "WEST"),
        (axes, 1, 1, "LEFT_STICK_UP"),
        (buttons, 0, 1, "RIGHT_STICK_RIGHT"),
        (device.hats, 0, 9, "RIGHT_STICK_LEFT"),
        (axes, 3, -1, "LEFT_TRIGGER"),
        (axes, 3, 1, ""),
        (buttons, 1, 1, "RIGHT_TRIGGER"),
    ]:
        assert effect_of(app, controls, index, value) == effect


def test_the_steam_decks_triggers_work_with_a_mapping_that_was_made_for_sdl(plug, monkeypatch):
    guid = "03000000de2800000512000011010000"
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG", f"{guid},Deck,a:b3,b:b4,x:b5,lefttrigger:a9")
    app, _ = plug(device := Device(guid, "Steam Deck", [0] * 4, 24, 3))
    assert effect_of(app, device.buttons, 9, 1) == "LEFT_TRIGGER"


@pytest.mark.parametrize(
    "data",
    [
        f"\ufeff{LINE}\r\n".encode(),
        f"# Pads\r\r{LINE}".encode("utf-16"),
        f"# Manettes d'été\n{LINE}".encode("cp1252"),
        f'  "{LINE.replace(",", ", ").replace(":", ": ")}"  \n,,,\n'.encode(),
        LINE.upper().encode(),
        LINE.replace(",platform:Linux,", " # mine").encode(),
        LINE.replace("03000000", "0300a1b2").replace("a:b5", "crc:b2a1,y:,a:b5").encode(),
        LINE.replace("11010000", "00020000").encode(),  # for other firmware
        f"{LINE}\n{GUID},Other,a:b0,platform:Windows\nxinput,XInput,a:b0".encode(),
        f"{LINE}\n{GUID},Other,a:b0,hint:SDL_GAMECONTROLLER_USE_BUTTON_LABELS:=1".encode(),
        f"{LINE}crc:{mappings._crc16(b'Plain'):x}\n{GUID},Other,a:b0,crc:0001".encode(),
    ],
)
def test_a_file_as_people_save_it(plug, tmp_path, caplog, data):
    (path := tmp_path / "pads.txt").write_bytes(data)
    app, pads = plug(device := Device(), gamepad_mappings=path)
    assert effect_of(app, device.buttons, 5, 1) == "SOUTH" and not caplog.text
    assert pads.names[0].title() == "Mapped"


def test_a_names_checksum_is_crc_16_arc():
    assert mappings._crc16(b"123456789") == 0xBB3D


@pytest.mark.parametrize(
    "old", ["34127856000000000000504944564944", "34120000000000007856000000000000"]
)
def test_the_guids_of_old_files_are_understood(plug, monkeypatch, old):
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG", f"{old},Old,a:b0")
    assert plug(Device())[1].names == {0: "Old"}


@pytest.mark.parametrize("bad", ["0300,Short,a:b0", f"{GUID},Typo,a:x0", f"{GUID},Nothing"])
def test_a_bad_line_is_named_and_the_others_count(plug, tmp_path, caplog, bad):
    (path := tmp_path / "pads.txt").write_text(f"{LINE}\n\n{bad}\n")
    assert plug(Device(), gamepad_mappings=path)[1].names == {0: "Mapped"}
    assert f"{path}, line 3" in caplog.text


def test_mappings_are_checked_bit_by_bit_while_no_pad_is_there(
    glfw, devices, open_app, tmp_path, caplog
):
    (path := tmp_path / "pads.txt").write_text(f"{LINE}\n" * 2000 + "bad line")
    frame(app := open_app(gamepad_mappings=path))
    assert not caplog.text
    for _ in range(45):
        frame(app)
    assert f"{path}, line 2001" in caplog.text
    devices[0] = Device()
    call_back(glfw.set_joystick_callback, 0, glfw.CONNECTED)
    frame(app)
    assert app.world.resource(Gamepads).names == {0: "Mapped"} and len(caplog.records) == 1


def test_a_pad_does_not_wait_for_the_end_of_a_long_file(plug, tmp_path):
    (path := tmp_path / "pads.txt").write_text("#\n" * 2000 + LINE)
    assert plug(Device(), gamepad_mappings=path)[1].names == {0: "Mapped"}


def test_the_player_overrules_the_game_which_overrules_glfw(plug, tmp_path, monkeypatch):
    def name_of_pad():
        return plug(known_device())[1].names[0]

    monkeypatch.setattr(plugin, "game_folder", lambda: tmp_path)
    usual = tmp_path / "gamecontrollerdb.txt"
    usual.write_text(LINE.replace("11010000", "00020000"))
    assert name_of_pad() == "Pad 0"
    usual.write_text(LINE)
    assert name_of_pad() == "Mapped"
    (tmp_path / "mine").write_text(f"{GUID},File,a:b0")
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG_FILE", str(tmp_path / "mine"))
    assert name_of_pad() == "File"
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG", f"{GUID},First,a:b0\n{GUID},Variable,a:b0")
    assert name_of_pad() == "Variable"


def test_a_missing_file_is_an_error_of_the_game_but_not_of_the_player(plug, monkeypatch, caplog):
    with pytest.raises(ValueError, match=r"gamepad_mappings names .*absent\.txt"):
        App().add_plugins(WindowPlugin(gamepad_mappings="absent.txt"))
    monkeypatch.setenv("SDL_GAMECONTROLLERCONFIG_FILE", "absent.txt")
    assert plug(Device())[1].connected() and "absent.txt cannot be read" in caplog.text
