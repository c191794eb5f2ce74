"""What runs on a cluster's machines, as a Ray actor."""

import json

from rigfarm.errors import RigfarmError
from rigfarm.farm.pool import Pool
from rigfarm.farm.software import describe
from rigfarm.farm.wire import Parcel, from_bytes, refusal, to_bytes


class Post:
    """A local pool of one worker, which ends when this process does."""

    def __init__(self) -> None:
        self._pool = Pool(1)
        self._job = Parcel({})

    def software(self) -> bytes:
        """What is installed here."""
        return json.dumps(describe()).encode()

    def answer(self, job: bytes | None, request: bytes) -> bytes:
        """The job comes with the first request."""
        if job is not None:
            self._job = from_bytes(job)
        try:
            return to_bytes(self._pool.submit(self._job, from_bytes(request)).result())
        except RigfarmError as error:
            return to_bytes(refusal(error))
