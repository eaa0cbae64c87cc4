"""One system sends an event, and each of two others reads it.

Output:
    ding!
    gold: 5
"""

from covey import App, Event, EventReader, EventWriter, ResMut, Resource, Update, chain


class CoinTaken(Event):
    value: int


class Purse(Resource):
    gold: int = 0


def take_coin(coins: EventWriter[CoinTaken]) -> None:
    coins.send(CoinTaken(5))


def chime(coins: EventReader[CoinTaken]) -> None:
    for _ in coins:
        print("ding!")


def bank(coins: EventReader[CoinTaken], purse: ResMut[Purse]) -> None:
    for coin in coins:
        purse.gold += coin.value


app = App().insert_resource(Purse()).add_systems(Update, chain(take_coin, (chime, bank)))
app.update(1 / 60)
print("gold:", app.world.resource(Purse).gold)
