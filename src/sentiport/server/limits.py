"""What the service takes (413 beyond it), and how much may wait (429)."""

MIB = 2**20

BODY_BYTES = 16 * MIB
TEXTS = 10_000
JSON_PARTS = 10 * TEXTS  # Strings, and other characters than spaces between them.
PASTED_CHARACTERS = 50_000
UPLOAD_BYTES = 512 * MIB

# Counted apart, so that large requests never take the place of a small one.
SMALL_REQUESTS = 256
LARGE_REQUESTS = 64
UNFINISHED_FILES = 4

KEPT_RESULTS = 8
KEPT_SECONDS = 3600
