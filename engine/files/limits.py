"""How large a user's file may be. A larger one is refused before it is worked on."""

MAX_MEGABYTES = 64
MAX_LINES = 1_100_000  # A spreadsheet may save all of its 1,048,576 rows, however empty.
MAX_LINE_LENGTH = 100_000
MAX_CELLS = 4_100_000  # enough for the largest matrix and its labels
