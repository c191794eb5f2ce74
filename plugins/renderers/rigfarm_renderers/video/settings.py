"""What a contract fixes about the model and the recipe."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, StringConstraints, TypeAdapter, field_validator, model_validator

from rigfarm.model import Data

MODEL = "Wan-AI/Wan2.1-VACE-1.3B-diffusers"
SMALLEST_SIDE, LARGEST_SIDE = 32, 4096
Words = Annotated[str, StringConstraints(max_length=1000)]


class Settings(Data):
    """Only what changes the pictures. Where the model runs is no part of a farm."""

    model: Annotated[str, StringConstraints(min_length=1)] = MODEL
    """A diffusers pipeline's name on the Hugging Face Hub, or its folder."""
    revision: str | None = None
    """On the hub. A contract holds the commit that it found."""
    pipeline: str | None = None
    """A class of diffusers, in place of the one that the model names."""
    generator: str | None = None
    """`file.py:function` or `module:function`, in place of diffusers."""
    arguments: dict[str, JsonValue] = Field(default={})
    """More keywords for the pipeline's call, or for the generator."""

    recipe: Literal["full", "direct", "edges"] = "full"
    canvas: Literal["one", "each"] = "one"
    size: str = "832x480"
    """A canvas has at most as many pixels as this, in a shape that suits its cameras."""
    grid: int = Field(default=16, ge=2, le=64)
    """The sides of a canvas and of its panels are multiples of this."""
    frames: int = Field(default=81, ge=2, le=1001)
    overlap: int | None = Field(default=None, ge=0)
    """Frames that a chunk shares with the next; by default three in ten."""
    lines: Literal["dark", "light"] = "dark"
    """VACE learnt from dark lines on white, and most ControlNets from light ones on black."""

    steps: int = Field(default=30, ge=1, le=1000)
    guidance: float = Field(default=5.0, ge=0, le=50)
    control: float = Field(default=1.0, ge=0, le=10)
    shift: float | None = Field(default=None, gt=0, le=100)
    """The scheduler's; by default what Wan's makers give for the canvas's size, and another model's own."""
    dtype: Literal["auto", "bfloat16", "float16", "float32"] = "auto"
    seed: int = Field(default=0, ge=0, lt=1 << 63)

    @field_validator("arguments", mode="before")
    @classmethod
    def _from_json(cls, given: Any) -> Any:
        try:
            return TypeAdapter(dict[str, JsonValue]).validate_json(given) if isinstance(given, str) else given
        except ValueError:
            raise ValueError('expected a JSON object, such as {"strength": 0.8}') from None

    @field_validator("size")
    @classmethod
    def _two_sides(cls, size: str) -> str:
        sides = size.lower().split("x")
        if len(sides) != 2 or not all(
            each.isdecimal() and SMALLEST_SIDE <= int(each) <= LARGEST_SIDE for each in sides
        ):
            raise ValueError(f"expected WIDTHxHEIGHT such as 1280x720, each from {SMALLEST_SIDE} to {LARGEST_SIDE}")
        return size.lower()

    @model_validator(mode="after")
    def _only_neighbours_overlap(self) -> Self:
        if self.shared > self.frames // 2:
            raise ValueError(f"overlap: {self.overlap} is more than half of a chunk's {self.frames} frames")
        return self

    @property
    def pixels(self) -> int:
        """The most that a canvas has."""
        width, height = map(int, self.size.split("x"))
        return width * height

    @property
    def shared(self) -> int:
        """The overlap, with its default filled in."""
        return self.frames * 3 // 10 if self.overlap is None else self.overlap


class Text(Data):
    """The slots of the prompt. They describe how things look, and never what happens."""

    style: Words = (
        "Real, unedited camera footage from a robotics laboratory, with natural materials, soft shadows, "
        "steady lighting and constant exposure."
    )
    workcell: Words = ""
    """The real table, room and light. It is said under the look `real`."""
    robot: Words = ""
    objects: dict[str, Words] = Field(default={})
    """By name, in place of the colour and the kind that each episode gives: "red paper cup"."""
    negative: Words = (
        "computer graphics, 3D render, cartoon, line drawing, sketch, outlines, people, human hands, extra robot arms, "
        "extra objects, deformed, flicker, scene change, subtitles, watermark, overexposed, blurred, low quality"
    )
