import pytest

GAME = """
    import time

    class Heat(Component):
        value: float = 0.0

    @compiled(lazy=True)
    def warm(heats: Query[Mut[Heat]]):
        for heat in heats:
            heat.value += {}

    app = App().add_systems({}, warm)
    app.world.spawn(Heat())
"""


@pytest.mark.parametrize("schedule", ["Update", "Schedule('NeverRun')"])
def test_a_lazy_system_that_cannot_be_compiled_is_an_error(check, schedule):
    finding = check(GAME.format("time.time()", schedule)).only
    assert (finding.code, finding.system) == ("exception", "warm")
    assert "time.time" in finding.message


def test_a_lazy_system_that_compiles_is_no_finding(check):
    assert check(GAME.format("1", "Update")).found == []
