"""The terminal itself, which extensions cannot have."""

from mirror.host.faults import refuse_terminal

terminal_bindings = refuse_terminal
