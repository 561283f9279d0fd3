"""The one way in which this package refuses data."""


class DataError(ValueError):
    """A refusal of the user's data, worded for that user.

    The message is plain text that may quote the user's own names and cells. `column` is the
    position of the column at fault, where leaving that column out would mend the problem.
    """

    def __init__(self, message: str, column: int | None = None) -> None:
        super().__init__(message)
        self.column = column
