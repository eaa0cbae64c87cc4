import contextlib
import json
from xml.etree import ElementTree

import numpy as np
import pytest

from benchmarks.field import __main__ as command_line
from benchmarks.field import chart, rules, survey
from benchmarks.field.duel import BULLET_HELL, COMMANDS, USUAL, covey_contender
from benchmarks.race import Contender

COUNT, FRAMES = 1_000, 3
X, Y, SPEED_X, SPEED_Y = rules.values(COUNT)


def heavy_compute():
    start = rules.matrices(COUNT).T.reshape(-1, 4, 4).astype(float)
    inverse = np.linalg.inv(start)
    return [2 * inverse[:, 0, 0] + start[:, 0, 0], inverse[:, 0, 1], inverse[:, 3, 2]]


def bullet_hell():
    """Every bullet against every ship."""
    bullets, ships = rules.first_bullets(COUNT).T.tolist(), rules.ships(COUNT).T
    damage, redrawn = np.zeros(len(ships)), 0
    for frame in range(FRAMES):
        bullets = [[x + u / 64, y + v / 64, u, v, life - 1] for x, y, u, v, life in bullets]
        hits = sum(((ships - bullet[:2]) ** 2).sum(axis=1) <= 64 for bullet in bullets)
        damage += hits
        redrawn += damage[hits > 0].sum()
        bullets = [bullet for bullet in bullets if bullet[4] > 0]
        assert len(bullets) == COUNT - 20
        bullets += [[*rules.aim(COUNT + 20 * frame + shot, 248), 50] for shot in range(20)]
    assert redrawn > 0
    return [*np.array(bullets).T, damage, [redrawn]]


EXPECTED = {
    "SimpleInsert": lambda: [X, Y, SPEED_X, SPEED_Y, [2] * COUNT, [3] * COUNT],
    "SimpleIteration": lambda: [X + SPEED_X * 3 / 64, Y + SPEED_Y * 3 / 64],
    "FragmentedIteration": lambda: [X + 3],
    "HeavyCompute": heavy_compute,
    "Schedule": lambda: [Y, X, [*SPEED_X[250:500], *SPEED_Y[500:]], *np.split(SPEED_X[500:], 2)],
    "AddRemove": lambda: [X[X >= 9.75], X],
    "Serialisation": lambda: [X, Y, SPEED_X, SPEED_Y],
    "BulletHell": bullet_hell,
    "Spawn": lambda: [[0], range(COUNT), [1] * COUNT, [2] * COUNT, [3] * COUNT],
    "Despawn": lambda: [[COUNT]],
    "Insert": lambda: [[0], X],
    "Remove": lambda: [[COUNT]],
}


@pytest.mark.parametrize("workload", [*USUAL, BULLET_HELL, *COMMANDS], ids=lambda it: it.name)
def test_covey_does_the_work(workload):
    with covey_contender(workload, COUNT, FRAMES if workload.visits else 1, 2) as covey:
        covey.prepare()
        covey.run()
        expected = rules.in_order(EXPECTED[workload.name]())
        np.testing.assert_allclose(covey.result(), expected, atol=1e-5)


class Pretender:
    """It takes a second for each round of removing."""

    name, version = "EnTT", "0.0"

    def __init__(self, answer):
        self.answer = answer

    def contender(self, workload, count, frames):
        pretence = Contender(self.name, lambda: 1e9, lambda: [self.answer], times_itself=True)
        return contextlib.nullcontext(pretence)

    def close(self):
        pass


def race_pretender(monkeypatch, answer, *options):
    rival = survey.Rival(lambda: Pretender(answer), 1, COMMANDS, {})
    monkeypatch.setitem(survey.RIVALS, "EnTT", rival)
    command_line.main(["--tiny", "--peers", "EnTT", "--workloads", "Remove", *options])


def test_a_run_writes_its_results(monkeypatch, tmp_path, capsys):
    race_pretender(monkeypatch, COUNT, "--json", str(tmp_path / "out.json"))
    (result,) = json.loads((tmp_path / "out.json").read_text())
    assert (result["peer"], result["size"], result["theirs"]) == ("EnTT", 1_000, 1e6)
    assert "| Remove, sparse |" in capsys.readouterr().out


def test_a_peer_with_another_answer_stops_the_run(monkeypatch):
    with pytest.raises(SystemExit, match="WRONG RESULT in Remove, sparse, 1,000"):
        race_pretender(monkeypatch, COUNT - 1)


def test_peers_that_are_not_installed_are_reported_as_absent(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("ENTT_INCLUDE", str(tmp_path))
    monkeypatch.delenv("UV", raising=False)
    command_line.main(["--tiny"])
    printed = capsys.readouterr().out
    assert all(f"{name} is absent." in printed for name in ("EnTT", "pybevy", "microecs"))


RESULTS = [survey.Result("A", "Work", 1_000, 8, 2), survey.Result("A", "Work", 10_000, 2, 8)]


def test_the_table_shows_losses_wins_and_gaps():
    assert survey.line("Work", RESULTS, (1_000, 10_000, 100_000)) == (
        "| Work | **4.0x slower** (8 ns) | 4.0x faster (2 ns) | not run |"
    )


def test_the_chart_has_a_cell_for_each_result():
    texts = [each.text for each in ElementTree.fromstring(chart.draw(RESULTS))]
    cells = [text for text in texts[texts.index("1k") : texts.index("1M") + 2] if text]
    assert cells == ["1k", "0.25x", "10k", "4.0x", "100k", "·", "1M", "·"]
