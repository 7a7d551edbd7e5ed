class ToolgrantError(Exception):
    """The error that a client's methods raise.

    Attributes:
        code: What went wrong, such as `run_blocked`. It is stable, so match on it.
        message: The same, for a person.
        hint: What to do next.
        status: The HTTP status, or None if there was no reply.
    """

    def __init__(self, code: str, message: str, hint: str, status: int | None = None) -> None:
        # With all its fields in `args`, the error can be pickled, as process pools and task queues do.
        super().__init__(code, message, hint, status)
        self.code = code
        self.message = message
        self.hint = hint
        self.status = status

    def __str__(self) -> str:
        return f"{self.code}: {self.message} {self.hint}".rstrip()
