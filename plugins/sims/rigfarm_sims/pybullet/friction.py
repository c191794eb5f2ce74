"""Of two colliders the larger friction holds, whereas Bullet multiplies them."""

from collections.abc import Collection, Sequence

import numpy as np
import pybullet

from rigfarm_sims.pybullet.body import Body
from rigfarm_sims.pybullet.urdf import SCALE

TWIST_FRICTION = 0.004
"""Metres. It stands in for the patch that a real pad presses flat, where two rigid shapes meet in a point."""
_SLIPPERIEST = 1e-4

Touch = tuple[int, int, int, int]
"""Two bodies, and a link of each."""


class Friction:
    """Gives each part a factor, so that the products come out right for the parts that touch.

    No one set of factors suits every pair. The first is exact for all that an object can touch, if the objects are
    alike. Whenever a pair meets for which it is not, the factors are fitted to the pairs that touch just then.
    """

    def __init__(self, bodies: Sequence[Body], pads: Collection[str]) -> None:
        parts = [(b, index, part) for b in bodies for index, part in b.parts.items() if part.friction is not None]
        self._parts = [(body, index, part.owner in pads) for body, index, part in parts]
        self._number = {(body.id, index): number for number, (body, index, _) in enumerate(parts)}
        # Logarithms, so that products are sums.
        self._own = np.log([max(part.friction or 0, _SLIPPERIEST) for _, _, part in parts])
        loose = self._own[[body.free for body, _, _ in parts]]
        self._usual = float(np.median(loose if len(loose) else self._own))
        self._first = np.maximum(self._own, self._usual) - self._usual / 2
        self._factors = self._first.copy()
        self._touches: Collection[Touch] = ()
        for number in range(len(parts)):
            self._set(number)

    def suit(self, touches: Collection[Touch]) -> None:
        """Make the friction right for these pairs."""
        if not touches or touches == self._touches:
            return
        self._touches = touches
        pairs = np.array([(self._number[a, i], self._number[b, j]) for a, b, i, j in sorted(touches)])
        wanted = self._own[pairs].max(axis=1)
        if np.abs(self._factors[pairs].sum(axis=1) - wanted).max() < 0.01:
            return
        sums = np.zeros((len(pairs), len(self._own)))
        sums[np.arange(len(pairs))[:, None], pairs] = 1
        fitted = self._first + np.linalg.lstsq(sums, wanted - sums @ self._first)[0]
        changed, self._factors = np.flatnonzero(np.abs(fitted - self._factors) > 1e-9), fitted
        for number in changed:
            self._set(int(number))

    def _set(self, number: int) -> None:
        body, index, pad = self._parts[number]
        # Bullet multiplies one part's twist by the other's factor.
        twist = pad * TWIST_FRICTION * SCALE / np.exp(self._usual / 2)
        factor = np.exp(self._factors[number])
        pybullet.changeDynamics(
            body.id, index, lateralFriction=factor, spinningFriction=twist, physicsClientId=body.client
        )
