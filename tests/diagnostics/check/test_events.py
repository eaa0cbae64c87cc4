import pytest

HITS = """
    import enum
    class Game(enum.Enum):
        MENU = 1
        PLAYING = 2
    class Hit(Event): ...
    def attack(hits: EventWriter[Hit]):
        hits.send(Hit())
    def hurt(hits: EventReader[Hit]):
        for hit in hits: ...
    app = App().init_state(Game.MENU)
"""
READER = "def hurt(hits: EventReader[Hit]):"


@pytest.mark.parametrize(
    "adding",
    [
        "app.add_systems(Update, hurt, attack)",
        "app.add_systems(Update, chain(hurt, attack))",
        "app.add_systems(FixedUpdate, hurt, attack)",
        "app.add_systems(PreUpdate, hurt).add_systems(Update, attack)",
        "app.add_systems(Update, hurt, run_if=on_event(Hit)).add_systems(Update, attack)",
    ],
)
def test_a_reader_before_its_sender(check, adding):
    outcome = check(HITS, adding)
    assert outcome.found == [f"warning[late-event] {READER}"]
    assert outcome.only.numbers == {"events": 19}  # The last frame's is never read.
    assert outcome.only.example.endswith("hurt, after=attack)")


@pytest.mark.parametrize(
    "adding",
    [
        "app.add_systems(Update, chain(attack, hurt))",
        "app.add_systems(Update, attack, hurt)",
        "app.add_systems(FixedUpdate, attack).add_systems(Update, hurt)",
        "app.add_systems(Update, hurt, any_order_with=attack).add_systems(Update, attack)",
        "app.add_systems(Update, hurt).add_systems(Update, attack, run_if=lambda: False)",
        "app.add_systems(Startup, attack).add_systems(Update, hurt)",
    ],
)
def test_a_reader_that_is_not_late(check, adding):
    assert check(HITS, adding).found == []


def test_a_step_reads_in_the_next_frame_by_nature(check):
    outcome = check(HITS, "app.add_systems(FixedUpdate, hurt).add_systems(Update, attack)")
    assert outcome.found == [f"note[late-event] {READER}"]
    assert not outcome.report.has_failed


def test_one_side_of_a_stated_loop_has_to_wait(check):
    source = """
        class Ping(Event): ...
        class Pong(Event): ...
        def left(pongs: EventReader[Pong], pings: EventWriter[Ping]):
            list(pongs); pings.send(Ping())
        def right(pings: EventReader[Ping], pongs: EventWriter[Pong]):
            list(pings); pongs.send(Pong())
        app = App().add_systems(Update, chain(left, right))
    """
    assert check(source).found == []


def test_a_script_as_the_sender(check):
    script = """
        class Gun(Script):
            def update(self):
                self.world.send(Hit())
        app.add_plugins(ScriptPlugin()).world.spawn(Gun())
    """
    outcome = check(HITS, script, "app.add_systems(Update, hurt)")
    assert outcome.found == [f"warning[late-event] {READER}"]
    assert "Gun.update" in outcome.only.message
    assert check(HITS, script, outcome.only.example).found == []


def test_events_expire_under_a_timer(check):
    adding = """
        def every_fifth(time: Res[Time]): return time.frame % 5 == 0
        app.add_systems(Update, attack).add_systems(Update, hurt, after=attack, run_if=every_fifth)
    """
    outcome = check(HITS, adding)
    assert outcome.found == [f"warning[expired-event] {READER}"]
    assert outcome.only.numbers == {"events": 12, "sent": 20}  # It gets two of each five.
    assert "every_fifth" in outcome.only.message


@pytest.mark.parametrize(
    "condition", ["in_state(Game.PLAYING)", "on_event(Hit)", "every_other", "is_playing"]
)
def test_a_reader_that_is_off_or_keeps_up(check, condition):
    adding = f"""
        def every_other(time: Res[Time]): return time.frame % 2 == 0
        def is_playing(game: State[Game]): return game.current is Game.PLAYING
        app.add_systems(Update, attack).add_systems(Update, hurt, after=attack, run_if={condition})
    """
    assert check(HITS, adding).found == []


def test_events_that_nobody_reads(check):
    outcome = check(HITS, "app.add_systems(Update, attack)")
    assert outcome.found == ["warning[unread-event] hits.send(Hit())"]
    assert outcome.only.numbers == {"events": 20}


def test_an_observer_hears_no_sent_event(check):
    outcome = check(HITS, "app.add_systems(Update, attack).world.observe(Hit, lambda hit: None)")
    assert outcome.only.example == "commands.trigger(Hit(...))"


@pytest.mark.parametrize(
    "reader",
    [
        "app.add_systems(OnEnter(Game.PLAYING), hurt)",
        "class Shield(Script):\n    def update(self, hits: EventReader[Hit]): ...",
    ],
)
def test_a_reader_that_the_run_never_came_to(check, reader):
    assert check(HITS, reader, "app.add_systems(Update, attack)").found == []


def test_a_restore_loses_no_event(check):
    rewinding = """
        def rewind(world: World, kept: Local[list]):
            saved.append(world.snapshot())
            if len(saved) % 4 == 0:
                world.restore(saved[0])
        saved = []
        app.add_systems(Update, chain(attack, hurt)).add_systems(Last, rewind)
    """
    assert check(HITS, rewinding).found == []
