"""What a reducer may ask for beside its own private effects."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EmitText:
    """Prints text in the transcript."""

    text: str
    style: str = ""
