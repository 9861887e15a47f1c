"""Seats the players, and asks them in turn until the match is over."""

from collections.abc import Iterable, Sequence
from itertools import count, repeat
from time import monotonic
from typing import Self

from arena.botside.wire import Profiled
from arena.errors import ArenaError
from arena.games.display import display_of
from arena.games.interface import State, traits_of
from arena.games.registry import load_game
from arena.referee.config import RefereeConfig
from arena.referee.journal import MATCH_OVER, BotLogs, Journal, Printed, log
from arena.referee.live_bots import LiveBots
from arena.referee.match import Match
from arena.referee.players import Bot, Costs, DiedWhileIdle, Effort, LoadedBot, Player
from arena.referee.record import Fixture, Record, hand_seed, unplayed
from arena.sandbox.clock import Timing
from arena.sandbox.limits import Fault, FaultReason, Forfeit
from arena.sandbox.sandbox import Sandbox
from arena.text import one_line

_ATTEMPTS = 3  # at a match that the machine disturbs


class Referee:
    def __init__(self, config: RefereeConfig) -> None:
        self.games = [load_game(name) for name in config.setup.games]
        self._hands_apart = [traits_of(game).hands_apart for game in self.games]
        self.sandbox = Sandbox(config.setup, config.limits, config.share)
        self._journal = Journal(config.setup.print_limit)
        self._bots = LiveBots(self.sandbox, config.root, config.private, self._journal.add_output)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.sandbox.close()

    def load(self, bot: Bot) -> LoadedBot | Fault:
        """Load a bot outside any match, to see what it declares, or why it does not load."""
        for attempt in count(1):
            try:
                loaded = self._bots.take(bot)
                break
            except Forfeit as forfeit:
                if self._faults_stand({bot: forfeit.fault}, "a trial", attempt):
                    return forfeit.fault
        self._bots.release(bot)
        return loaded

    def play(self, fixture: Fixture, guest: Player | None = None) -> Record:
        """A whole match, in processes that have met no other opponents and never this deal."""
        self._bots.clear_for(fixture.game, fixture.bots, fixture.deal)
        for attempt in count(1):
            record = self.drive(Match(self.games[fixture.game], fixture.deal), fixture, guest)
            if not record.faults:
                break
            faults = {
                bot: fault for place, fault in record.faults.items() if (bot := fixture.bots[place])
            }
            if self._faults_stand(faults, _occasion(fixture), attempt):
                break
        return record

    def drive(self, match: Match, fixture: Fixture, guest: Player | None = None) -> Record:
        """Play a match from wherever it stands. A guest's own exceptions pass through."""
        timings: Sequence[Timing | None] = ()
        while True:
            part = self._play_part(match, fixture, guest)
            if isinstance(part, dict):  # the faults of those that do not load
                if not match.hands:
                    return unplayed(fixture, part)
                match.forfeit(part[min(part)], min(part))
            else:
                timings = list(map(_joined, timings, part, repeat(len(match.hands)))) or part
            if match.is_over:
                break
        number, game, round_, deal, _, _ = fixture
        timings = tuple(timings) or (None,) * len(fixture.bots)
        return Record(
            number, game, round_, deal, fixture.players, match.hands, match.faults, timings
        )

    def _play_part(
        self, match: Match, fixture: Fixture, guest: Player | None
    ) -> list[Timing | None] | dict[int, Fault]:
        """All that one set of processes may play: the match, or one hand that is played apart."""
        is_apart, ended = self._hands_apart[fixture.game], len(match.hands)
        fixture = _for_a_part(fixture, ended if is_apart else None)
        bots, places = fixture.bots, range(len(fixture.bots))
        told = [match.hand_moves if is_apart and bot else match.moves for bot in bots]
        players, load_faults, waited = [], {}, [0.0] * len(bots)
        try:
            for place in places:
                try:
                    players.append(self._seat_player(fixture, place, guest))
                except Forfeit as forfeit:
                    load_faults[place] = forfeit.fault
            if load_faults:
                return load_faults
            asked = monotonic()
            while not (match.is_over or (is_apart and len(match.hands) > ended)):
                state = match.state
                place = state.player
                try:
                    try:
                        text = players[place].choose(state, told[place])
                    except DiedWhileIdle:
                        players[place] = self._seat_player(fixture, place, guest)
                        continue
                    if not match.play(text):
                        raise _illegal_move(state, players[place].scrub(text))
                except Forfeit as forfeit:
                    match.forfeit(forfeit.fault)
                    self._keep_printed(fixture, place, state, forfeit.fault.traceback)
                else:
                    if players[place].has_printed():
                        self._keep_printed(fixture, place, state)
                now = monotonic()
                waited[place], asked = waited[place] + now - asked, now
            timings = [player.timing() for player in players]
            # Hands in which nobody has a move are passed over, so a later one may have ended too.
            if not is_apart or match.last.hand_number == ended + 1:
                for place in places:
                    self._finish(players[place], fixture, place, match.last, told[place])
                    now = monotonic()
                    waited[place], asked = waited[place] + now - asked, now
        finally:
            for place in places:
                if bot := bots[place]:
                    self._bots.release(bot)
                    effort = self._bots.efforts[bot.number]
                    effort.matches += not (is_apart and ended)
                    effort.moving += waited[place]
        return timings

    def check_code(self, bots: Iterable[Bot]) -> None:
        """Raises ArenaError if any has changed, since its matches are then not its own."""
        for bot in bots:
            self._bots.check_code(bot)

    def retire(self, bot: Bot) -> None:
        """Its next match will have a new process."""
        self._bots.retire(bot)

    def costs(self, bot: Bot) -> tuple[Costs, list[Profiled]]:
        """Of the bot's process, if it has one, with its profile."""
        return self._bots.costs(bot)

    def collect_efforts(self) -> dict[int, Effort]:
        """By each bot's number, since the last call."""
        efforts = dict(self._bots.efforts)
        self._bots.efforts.clear()
        return efforts

    def collect_logs(self) -> BotLogs:
        self.sandbox.collect_output()
        return self._journal.collect()

    def _seat_player(self, fixture: Fixture, place: int, guest: Player | None) -> Player:
        bot = fixture.bots[place]
        player = self._bots.take(bot) if bot else guest
        assert player is not None, "a seat with no bot needs a guest"
        player.begin(self.games[fixture.game].name, fixture.deal, fixture.seeds[place], place)
        return player

    def _finish(
        self, player: Player, fixture: Fixture, place: int, state: State, moves: list[str]
    ) -> None:
        """Its part is played, so a fault now is only logged."""
        try:
            has_answered = player.finish(state, moves)
        except Forfeit as forfeit:
            if bot := fixture.bots[place]:
                occasion = f"{MATCH_OVER}, after {_occasion(fixture)}"
                self._journal.add_fault(bot, forfeit.fault, occasion)
            self._keep_printed(fixture, place, state, forfeit.fault.traceback)
        else:
            if has_answered and player.has_printed():
                self._keep_printed(fixture, place, state)

    def _keep_printed(self, fixture: Fixture, place: int, state: State, ending: str = "") -> None:
        """Note what the seat's bot printed when it was given this state."""
        if bot := fixture.bots[place]:
            text = self._bots.take_output(bot).decode("utf-8", "replace") + ending
            if text and fixture.match:
                when = fixture.match, state.hand_number, len(state.history) + 1
                self._journal.add_printed(bot, Printed(*when, text))

    def _faults_stand(self, faults: dict[Bot, Fault], occasion: str, attempt: int) -> bool:
        """Log the bots' faults. If they may be Arena's own, return False to try again, or stop."""
        self.sandbox.check_alive()
        for bot, fault in faults.items():
            self._bots.check_code(bot, fault)
            disturbance = self.sandbox.disturbances.behind(fault)
            if disturbance and attempt < _ATTEMPTS:
                log.warning("%s in %s, which is played again", disturbance.cause, occasion)
                self._bots.retire_all()
                self.sandbox.disturbances.forget()
                return False
            if disturbance and disturbance.way_out:
                raise ArenaError(f"Play cannot go on: {disturbance.cause}. {disturbance.way_out}")
        for bot, fault in faults.items():
            self._journal.add_fault(bot, fault, occasion)
        return True


def _for_a_part(fixture: Fixture, hand: int | None) -> Fixture:
    """With a process for each place. A hand that is played apart has its own, and no deal."""
    bots = fixture.bots
    if hand is None and len(bots) == 2 and not (bots[0] and bots[0] == bots[1]):
        return fixture
    copies = tuple(
        bot and bot._replace(copy=len(bots) * (hand or 0) + bots[:place].count(bot))
        for place, bot in enumerate(bots)
    )
    if hand is None:
        return fixture._replace(bots=copies)
    seeds = tuple(hand_seed(seed, hand + 1) for seed in fixture.seeds)
    return fixture._replace(bots=copies, deal="", seeds=seeds)


def _joined(earlier: Timing | None, latest: Timing | None, hands: int) -> Timing | None:
    if not (earlier and latest):
        return earlier or latest
    mean = (earlier.mean * (hands - 1) + latest.mean) // hands
    return Timing(mean, max(earlier.worst, latest.worst))


def _occasion(fixture: Fixture) -> str:
    return f"match {fixture.match}" if fixture.match else "a trial"


def _illegal_move(state: State, text: str) -> Forfeit:
    spelled = display_of(state.game).spelled
    legal = one_line(", ".join([spelled(state, move) for move in state.legal_moves[:80]]), 80)
    detail = f"returned {one_line(text, 60) or 'empty text'}; the legal moves were {legal}"
    return Forfeit(FaultReason.ILLEGAL_MOVE, detail)
