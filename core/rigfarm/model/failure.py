"""Why an attempt is not admitted. Failing is expected, so it is a value and not an exception."""

from rigfarm.model.data import Data


class Failure(Data):
    """One reason to reject an attempt."""

    cause: str
    """A short name to count by, such as `dropped`."""
    detail: str
    """A sentence with the objects and the figures."""
