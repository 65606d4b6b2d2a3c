"""Runs one extension for mirror, which talks to it over stdin and stdout.

The arguments are further folders to import from.
"""

import sys

sys.path += sys.argv[1:]

from mirror.host import server

server.main()
