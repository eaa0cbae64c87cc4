from covey.diagnostics import RunLog, Timeline, WriteLog

GAME = """
class Health(Component):
    points: int = 10

def hurt(healths: Query[Mut[Health]]):
    for health in healths:
        health.points -= 1

app = App(threads=1).add_systems(Update, hurt)
app.world.spawn(Health())
"""


def test_a_moment_can_be_played_again_with_mended_code(start):
    game = start(GAME)
    timeline = Timeline(game.app, every=1)
    game.step(4)
    game.edit("-= 1", "-= 5")
    timeline.go_to(2)
    timeline.play()
    game.step()
    assert (game.all("Health", "points"), timeline.notice) == ([3], "")


def test_new_fields_void_the_history_and_the_logs_go_on(start):
    game = start(GAME)
    hero = game.world.query(game.Entity).single()
    timeline, runs = Timeline(game.app, every=1), RunLog(game.app)
    log = WriteLog(game.app, hero, game.Health)
    game.step(2)
    game.edit("points: int = 10", "armour: float = 0.0\n    points: int = 10")
    assert timeline.frames == []
    assert "A reload changed the fields of a class at frame 3" in timeline.notice
    game.step()
    assert timeline.frames == [4]
    assert [(each.system, each.new) for each in log.writes] == [
        ("hurt", {"points": points}) for points in (8, 7, 6)
    ]
    assert [(each.frame, each.times) for each in runs.of(game.hurt)] == [(2, 1), (3, 1), (4, 1)]
