"""How long a process has slept during one move. Waiting for a core is not sleep."""

from arena.sandbox.backend import Backend, ThreadTimes

# A long gap between ticks means that we were held up ourselves, perhaps with the whole machine.
_LONGEST_GLANCE, _LONGEST_GAP = 0.06, 0.5


class SleepMeter:
    """Takes the larger of two measures, since each is blind to something.

    A look at each tick misses short sleeps: our own waking ends them. What is left of the wall
    time, once running and queueing are taken out, misses a sleeper behind many queueing threads.
    """

    def __init__(self, backend: Backend, pid: int, cpu: int) -> None:
        self._backend, self._pid = backend, pid
        self._first_cpu = self._last_cpu = cpu
        self._threads: dict[str, ThreadTimes] | None = None
        self._wall = self._seen_asleep = self._ran = self._queued = 0.0
        self.seconds = 0.0

    def tick(self, cpu: int, elapsed: float) -> float:
        """Given its CPU clock now, returns the sleep that has come to light since the last tick."""
        awake, before = self._backend.is_awake(self._pid), self.seconds
        self._seen_asleep += 0 if awake else min(elapsed, _LONGEST_GLANCE)
        unexplained = self._unexplained(cpu, min(elapsed, _LONGEST_GAP))
        starved = awake and cpu == self._last_cpu  # a wait shows only once it is over
        self._last_cpu = cpu
        # Time that a hypervisor steals is unexplained too, but is less than it leaves.
        if starved or unexplained < (cpu - self._first_cpu) / 1e9:
            unexplained = 0
        self.seconds = max(before, self._seen_asleep, unexplained)
        return self.seconds - before

    def _unexplained(self, cpu: int, elapsed: float) -> float:
        earlier, self._threads = self._threads, self._backend.thread_times(self._pid)
        if not (earlier and self._threads):
            self._first_cpu = cpu
            return 0
        self._wall += elapsed
        for thread, now in self._threads.items():
            then = earlier.get(thread, ThreadTimes(0, 0))
            self._ran += now.running - then.running
            self._queued += now.queued - then.queued
        used = (cpu - self._first_cpu) / 1e9
        # Threads that came and went between ticks are taken to have queued as the others did.
        return self._wall - used - self._queued * max(used / max(self._ran, 1e-6), 1)
