"""Where extensions were installed from."""


def repositories(*_: object) -> tuple[()]:
    """Return no repositories: mirror finds extensions only in folders."""
    return ()
