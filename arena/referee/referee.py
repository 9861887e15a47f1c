"""Seats the players, and asks them in turn until the match is over."""

from collections.abc import Iterable
from itertools import count
from time import monotonic
from typing import Self

from arena.botside.wire import Profiled
from arena.errors import ArenaError
from arena.games.interface import State
from arena.games.registry import load_game
from arena.referee.config import RefereeConfig
from arena.referee.journal import MATCH_OVER, BotLogs, Journal, Printed, log
from arena.referee.live_bots import LiveBots
from arena.referee.match import Match
from arena.referee.players import Bot, Costs, DiedWhileIdle, Effort, LoadedBot, Player
from arena.referee.record import Fixture, Record, unplayed
from arena.sandbox.limits import Fault, FaultReason, Forfeit
from arena.sandbox.sandbox import Sandbox
from arena.text import one_line

_ATTEMPTS = 3  # at a match that the machine disturbs


class Referee:
    def __init__(self, config: RefereeConfig) -> None:
        self.games = [load_game(name) for name in config.setup.games]
        self.sandbox = Sandbox(config.setup, config.limits, config.share)
        self._journal = Journal()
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
        """A whole match, in processes that have met no other opponent and never this deal."""
        self._bots.clear_for(fixture.game, fixture.bots, fixture.deal)
        for attempt in count(1):
            record = self.drive(Match(self.games[fixture.game], fixture.deal), fixture, guest)
            if not record.faults:
                break
            faults = {
                bot: fault for seat, fault in record.faults.items() if (bot := fixture.bots[seat])
            }
            if self._faults_stand(faults, _occasion(fixture), attempt):
                break
        return record

    def drive(self, match: Match, fixture: Fixture, guest: Player | None = None) -> Record:
        """Play a match from wherever it stands. A guest's own exceptions pass through."""
        players, load_faults, waited = [], {}, [0.0, 0.0]
        try:
            for seat in (0, 1):
                try:
                    players.append(self._seat_player(fixture, seat, guest))
                except Forfeit as forfeit:
                    load_faults[seat] = forfeit.fault
            if load_faults:
                return unplayed(fixture, load_faults)
            asked = monotonic()
            while not match.is_over:
                state = match.state
                seat = state.player
                try:
                    try:
                        text = players[seat].choose(state, match.moves)
                    except DiedWhileIdle:
                        players[seat] = self._seat_player(fixture, seat, guest)
                        continue
                    if not match.play(text):
                        raise _illegal_move(state, players[seat].scrub(text))
                except Forfeit as forfeit:
                    match.forfeit(forfeit.fault)
                    self._keep_printed(fixture, seat, state, forfeit.fault.traceback)
                else:
                    if players[seat].has_printed():
                        self._keep_printed(fixture, seat, state)
                now = monotonic()
                waited[seat], asked = waited[seat] + now - asked, now
            timings = players[0].timing(), players[1].timing()
            for seat in (0, 1):
                self._finish(players[seat], fixture, seat, match)
                now = monotonic()
                waited[seat], asked = waited[seat] + now - asked, now
        finally:
            for seat in (0, 1):
                if bot := fixture.bots[seat]:
                    self._bots.release(bot)
                    effort = self._bots.efforts[bot.number]
                    effort.matches += 1
                    effort.moving += waited[seat]
        number, game, round_, deal, _, _ = fixture
        return Record(
            number, game, round_, deal, fixture.players, match.hands, match.faults, timings
        )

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

    def _seat_player(self, fixture: Fixture, seat: int, guest: Player | None) -> Player:
        bot = fixture.bots[seat]
        player = self._bots.take(bot) if bot else guest
        assert player is not None, "a seat with no bot needs a guest"
        player.begin(self.games[fixture.game].name, fixture.deal, fixture.seeds[seat])
        return player

    def _finish(self, player: Player, fixture: Fixture, seat: int, match: Match) -> None:
        """The match has its result, so a fault now is only logged."""
        try:
            has_answered = player.finish(match.state, match.moves)
        except Forfeit as forfeit:
            if bot := fixture.bots[seat]:
                occasion = f"{MATCH_OVER}, after {_occasion(fixture)}"
                self._journal.add_fault(bot, forfeit.fault, occasion)
            self._keep_printed(fixture, seat, match.state, forfeit.fault.traceback)
        else:
            if has_answered and player.has_printed():
                self._keep_printed(fixture, seat, match.state)

    def _keep_printed(self, fixture: Fixture, seat: int, state: State, ending: str = "") -> None:
        """Note what the seat's bot printed when it was given this state."""
        if bot := fixture.bots[seat]:
            text = self._bots.take_output(bot).decode("utf-8", "replace") + ending
            if text and fixture.match:
                place = fixture.match, state.hand_number, len(state.history) + 1
                self._journal.add_printed(bot, Printed(*place, text))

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


def _occasion(fixture: Fixture) -> str:
    return f"match {fixture.match}" if fixture.match else "a trial"


def _illegal_move(state: State, text: str) -> Forfeit:
    legal = one_line(", ".join(map(str, state.legal_moves)), 80)
    detail = f"returned {one_line(text, 60) or 'empty text'}; the legal moves were {legal}"
    return Forfeit(FaultReason.ILLEGAL_MOVE, detail)
