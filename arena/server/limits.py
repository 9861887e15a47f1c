"""The server's limits, and the refusal that says so."""

from arena.entries.files import MANY_ENTRIES, ONE_ENTRY
from arena.errors import ArenaError

MEGABYTE = 2**20
LARGEST_FORM = 2**16
LARGEST_UPLOAD = ONE_ENTRY.megabytes * MEGABYTE + 2**18  # with room for the form around it
LARGEST_IMPORT = MANY_ENTRIES.megabytes * MEGABYTE
MOST_FILES = ONE_ENTRY.files

UPLOADS_AT_ONCE = 3  # through one link, still arriving
MOST_WAITING = 5  # of one team's, for a check
MOST_WAITING_IN_ALL = 2000
MOST_UPLOADS, UPLOADS_WINDOW = 30, 600  # of one team's, in so many seconds

MOST_CONNECTIONS = 2000
SILENCE_SECONDS = 15  # before a request's head, or between two parts of its body
SLOWEST_BODY = 10_000  # bytes a second, after its first minute
# From one address, which may be a whole class's.
REQUESTS_A_SECOND, REQUESTS_AT_ONCE = 300, 5000
MOST_ROWS = 500  # on a page of matches


class Refusal(ArenaError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


NOT_FOUND = "There is nothing at this address."
FULL_DISK = (
    "The server's disk is full, so this was not stored. Tell the organiser, and try again later."
)
