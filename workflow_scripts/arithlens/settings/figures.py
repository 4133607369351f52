"""Settings of the figures."""

from collections.abc import Collection, Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from arithlens.settings.base import Name, Section, Several, Small
from arithlens.settings.names import ModelId

MOST_PIXELS = 15_000


def _stem(name: str) -> str:
    if name.endswith((".png", ".pdf", ".csv", ".gif")):
        raise ValueError(f"name the figure without its suffix, as {name[:-4]}")
    return name


def _printable(text: str) -> str:
    if any(character < " " and character != "\n" for character in text):
        raise ValueError(r"has a control character; in double quotes, YAML reads \t or \b as one")
    return text


Inches = Annotated[float, Field(gt=0, le=100)]
# Longer than a name, since a file's name may end in a model's.
Stem = Annotated[Name, Field(max_length=200), AfterValidator(_stem)]
Title = Annotated[str, Field(max_length=500), AfterValidator(_printable)]
ShownName = Annotated[str, Field(min_length=1, max_length=80), AfterValidator(_printable)]
# Told apart by form, so that a fault is reported once. Messages leave out tags in brackets.
Titles = Annotated[
    Annotated[bool, Tag("[all]")]
    | Annotated[dict[Stem, Title], Field(max_length=1000), Tag("[each]")],
    Discriminator(lambda value: "[each]" if isinstance(value, Mapping) else "[all]"),
]


class Style(Section):
    width: Inches
    height: Inches | None = None
    font: str
    font_size: Annotated[float, Field(gt=0, le=100)]
    dpi: Small
    titles: Titles = True
    names: Annotated[dict[Name, ShownName], Field(max_length=1000)] = {}

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        for side, inches in (("width", self.width), ("height", self.height or 0)):
            if inches * self.dpi > MOST_PIXELS:
                raise ValueError(f"{side} times dpi may be at most {MOST_PIXELS:,} pixels")
        return self


# For a notebook or a web page, where no config gives a style.
SCREEN_STYLE = Style(width=10, font="DejaVu Sans", font_size=9, dpi=130)


class Figures(Style):
    models: Literal["all"] | Several[Name]

    def names_of(self, models: Collection[str] | None) -> dict[str, str]:
        """Return the `names` of these models and their variants; of all models for None."""
        return {
            name: shown
            for name, shown in self.names.items()
            if models is None or ModelId.parse(name).name in models
        }

    def style_of(self, stem: str, models: Collection[str] | None) -> Style:
        """Return the style of one file, without the titles and names that only others use."""
        titles = self.titles
        if isinstance(titles, dict):
            titles = {stem: titles[stem]} if stem in titles else True
        shared = self.model_dump(exclude={"models", "titles", "names"})
        return Style(**shared, titles=titles, names=self.names_of(models))
