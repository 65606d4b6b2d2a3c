"""Runs one extension for mirror, which talks to it over stdin and stdout."""

from mirror.host import server

server.main()
