"""What an expert can ask for. The modules of `skills` have the requests themselves."""

from typing import ClassVar

from rigfarm.model import Data


class Request(Data):
    """Something for the host to do."""

    def arms(self) -> tuple[str, ...]:
        """The arms that it names."""
        return ()

    def objects(self) -> tuple[str, ...]:
        """The objects that it names. Its arms may touch the first."""
        return ()

    def kept(self) -> tuple[str, str] | None:
        """An arm and the object that it must hold afterwards, or else the attempt has failed."""
        return None


class Skill(Request):
    """Something for one arm to do."""

    needs_fingers: ClassVar[bool] = True
    arm: str

    def arms(self) -> tuple[str, ...]:
        """The arms that it names."""
        return (self.arm,)


class Duet(Request):
    """Something for two arms to do in step."""

    arm: str
    partner: str

    def arms(self) -> tuple[str, ...]:
        """The arms that it names."""
        return (self.arm, self.partner)
