"""The errors that users are meant to read."""


class TaxbenchError(Exception):
    """A problem that the user can fix. The command line prints it and exits with status 1."""


class InputError(TaxbenchError):
    """A fault in a file: where it is, its cause, and what to do."""

    def __init__(self, file: object, line: int | None, cause: str, advice: str = "") -> None:
        super().__init__(file, line, cause, advice)
        self.file, self.line, self.cause, self.advice = str(file), line, cause, advice

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.cause}\n{self.advice}".rstrip()
