"""Showing a command's result at a prompt or in a notebook."""

from html import escape
from typing import ClassVar


class Printable:
    """A result that shows as its `__str__`, followed in a notebook by the DataFrames named in `tables`."""

    tables: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        # Set on the class itself, or @dataclass would write one that lists every field.
        cls.__repr__ = lambda self: str(self)  # type: ignore[method-assign]

    def _repr_html_(self) -> str:
        text = f'<pre style="white-space: pre-wrap">{escape(str(self))}</pre>'
        return text + "".join(getattr(self, name).to_html(index=False, max_rows=60) for name in self.tables)
