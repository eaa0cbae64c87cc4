from covey import Last, OnEnter, State, Without
from covey.demos.breakout import (
    BRICK_POINTS,
    Brick,
    Game,
    PlayerControlled,
    Position,
    Score,
    Size,
    Velocity,
    create_app,
)


def test_the_level_has_a_paddle_a_ball_and_forty_bricks():
    app = create_app()
    app.update(1 / 60)
    query = app.world.query
    assert len(app.world) == len(query(Position, Size)) == 42
    assert len(query(Position, Size, where=Without[Velocity])) == 41
    assert len(query(Position, Velocity)) == len(query(PlayerControlled)) == 1
    assert len(query(Brick)) == 40


def test_a_minute_of_play_visits_every_state_and_scores():
    app = create_app()
    visited = set()

    def note_state(game: State[Game]):
        visited.add(game.current)

    app.add_systems(Last, note_state)
    for _ in range(3600):
        app.update(1 / 60)
    assert visited == set(Game)
    broken = 40 - len(app.world.query(Brick))
    assert app.world.resource(Score).value == broken * BRICK_POINTS >= 100
    assert len(app.world) == 42 - broken  # Nothing is left over from earlier games.


def test_nothing_moves_while_the_game_is_paused():
    app = create_app()
    pauses = []
    app.add_systems(OnEnter(Game.PAUSED), lambda: pauses.append(True))
    for _ in range(3600):
        app.update(1 / 60)
        if pauses:
            break
    before = [(position.x, position.y) for position in app.world.query(Position)]
    for _ in range(30):
        app.update(1 / 60)
    assert [(position.x, position.y) for position in app.world.query(Position)] == before


def test_compiled_and_interpreted_games_end_the_same(checksum_after):
    native = checksum_after(create_app(), 3600, interpret=False)
    assert native == checksum_after(create_app(), 3600, interpret=True)
