"""A menu's entities last as long as its state.

Output:
    MENU: ['start button']
    PLAYING: ['hero']
"""

from enum import Enum, auto

from covey import App, Commands, DespawnOnExit, Name, OnEnter, Query, State, Update, in_state


class Game(Enum):
    MENU = auto()
    PLAYING = auto()


def open_menu(commands: Commands) -> None:
    commands.spawn(Name("start button"), DespawnOnExit(Game.MENU))


def press_start(state: State[Game]) -> None:
    state.set(Game.PLAYING)


def load_level(commands: Commands) -> None:
    commands.spawn(Name("hero"), DespawnOnExit(Game.PLAYING))


def report(state: State[Game], names: Query[Name]) -> None:
    print(f"{state.current.name}: {[name.value for name in names]}")


app = App().init_state(Game.MENU)
app.add_systems(OnEnter(Game.MENU), open_menu)
app.add_systems(OnEnter(Game.PLAYING), load_level)
app.add_systems(Update, press_start, run_if=in_state(Game.MENU))
app.add_systems(Update, report)
app.update(1 / 60)
app.update(1 / 60)
