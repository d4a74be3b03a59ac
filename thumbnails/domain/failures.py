"""The ways in which making a thumbnail can fail."""

from enum import StrEnum


class FailureClass(StrEnum):
    """The stage that failed. It is the `class` label of the worker's failure counter."""

    VALIDATION = "validation"
    UNSUPPORTED_PROCESSOR = "unsupported_processor"
    CREDENTIAL = "credential"
    SOURCE_MISSING = "source_missing"
    DOWNLOAD = "download"
    UNSUPPORTED_FORMAT = "unsupported_format"
    DECODE = "decode"
    ENCODE = "encode"
    UPLOAD = "upload"
    ASSOCIATE = "associate"


class Failure(Exception):
    """An expected reason why a thumbnail was not made. `str()` gives the reason."""

    def __init__(self, failure_class: FailureClass, reason: str, retryable: bool = False) -> None:
        # All three go to Exception so that a failure pickles across processes.
        super().__init__(failure_class, reason, retryable)
        self.failure_class = failure_class
        self.reason = reason
        self.retryable = retryable

    def __str__(self) -> str:
        return self.reason
