"""`foregone`: choices, counts, conditions and impartial games."""

from _chance import _EACH, _MAX, _MEX, _MIN, _listed, _one_of
from _engine import (
    _done,
    _finish,
    _fork,
    _fork_part,
    _is_word,
    _node,
    _refuse,
    _reject,
    _select,
    _type,
)

_players = (0, 1)


def _pick(kind, options):
    return _one_of(kind, options if _type(options) is range else _listed(options))


def maximize(options):
    return _pick(_MAX, options)


def minimize(options):
    return _pick(_MIN, options)


def each(options):
    return _pick(_EACH, options)


def require(condition):
    if not condition:
        _reject()


def _begin_duel(players):
    global _players
    if len(players) != 2 or players[0] == players[1]:
        _refuse("PLAYERS must name two different players", 'write, for example, PLAYERS = ("Ann", "Bob")')
    _players = (players[0], players[1])


def _is_player(value, index):
    """`True` is not the player 1."""
    return (_type(value) is bool) == (_type(_players[index]) is bool) and value == _players[index]


def choose(player, options):
    first = player == _players[0]
    if not first | (player == _players[1]):
        _refuse("this is not one of the two players", "they are the module's PLAYERS, or 0 and 1 if it has none")
    return _pick(_select(first, _MAX, _MIN), options)


def _duel_result(winner):
    """The first player's score, in half points."""
    if _is_player(winner, 0):
        _finish(2)
    if _is_player(winner, 1):
        _finish(0)
    if winner is None:
        _finish(1)
    _refuse(
        "a model that calls `choose` must return the winner, or None for a draw",
        "the players are the module's PLAYERS, or 0 and 1 if it has none; a bool is not a player",
    )


class _Game:
    """A sum of impartial games. Each part is a generator of options that has not started, and a number of copies."""

    def __init__(self, parts):
        self.parts = parts

    def __add__(self, other):
        return _Game(self.parts + _parts(other))

    __radd__ = __add__

    def __mul__(self, times):
        if not _is_word(times) or times < 0:
            _refuse("a game can only be multiplied by a whole number that is not negative")
        return _Game(tuple([(position, copies * times) for position, copies in self.parts]))

    __rmul__ = __mul__


def _parts(game):
    if _type(game) is _Game:
        return game.parts
    if _type(game) is not int or game != 0:
        _refuse("this is not an impartial game", "yield a call of an @impartial function, a sum of such calls, or 0")
    return ()


def impartial(function):
    def position(*arguments, **keywords):
        options = function(*arguments, **keywords)
        if _type(options) is not generator:
            _refuse("an @impartial function must yield its options")
        return _Game(((options, 1),))

    return position


def _one_part(game):
    """Lists `game` as one option. In the play that goes on with one of its parts, gives that part."""
    for position, copies in _parts(game):
        if copies > 0 and _fork_part(copies, game):
            return position
    if _fork(1, game):
        _finish(())
    return None


def _move(position):
    _node(_MEX)
    for option in position:
        part = _one_part(option)
        if part is not None:
            return part
    _done()


def _impartial_result(game):
    position = _one_part(game)
    if position is None:
        _done()
    while True:
        position = _move(position)
