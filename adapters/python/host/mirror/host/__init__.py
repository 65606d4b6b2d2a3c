"""The host process. Extensions do not import it."""
