"""Small pieces of English for messages."""


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun, as in `1 run`, `1,200 runs` or `2 queries`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
