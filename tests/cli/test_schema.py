import json


def test_the_schema_has_the_games_components_and_nothing_that_it_prints(covey, game):
    source = """
        class Lantern(Component):
            oil: float = 1.0
        print("loading")
        app = App()
    """
    result = covey("schema", game(source))
    assert '"oil"' in json.dumps(json.loads(result.stdout))
    assert result.stderr == "loading\n"
