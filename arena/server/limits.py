"""The limits on a request. Those on a team's uploads are in `contest/uploads.py`."""

from arena.contest.uploads import MEGABYTE
from arena.entries.files import MANY_ENTRIES, ONE_ENTRY

LARGEST_FORM = 2**16
LARGEST_UPLOAD = ONE_ENTRY.megabytes * MEGABYTE + 2**18  # with room for the form around it
LARGEST_IMPORT = MANY_ENTRIES.megabytes * MEGABYTE
MOST_FILES = ONE_ENTRY.files

UPLOADS_AT_ONCE = 3  # through one link, still arriving

MOST_CONNECTIONS = 2000
SILENCE_SECONDS = 15  # before a request's head, or between two parts of its body
SLOWEST_BODY = 10_000  # bytes a second, after its first minute
# From one address, which may be a whole class's.
REQUESTS_A_SECOND, REQUESTS_AT_ONCE = 300, 5000
MOST_ROWS = 500  # on a page of matches
