"""Which files of each figure a config asks for."""

from dataclasses import dataclass

from arithlens.figures.catalogue import FIGURES, Figure
from arithlens.workflow.plan import Plan, Unit


@dataclass(frozen=True)
class Panel:
    """One file of a figure. `label` is the model or task that it shows, if it shows one."""

    figure: Figure
    name: str
    label: str | None
    units: list[Unit]

    @property
    def file(self) -> str:
        return self.name + self.figure.suffix

    @property
    def study(self) -> str:
        return "addition" if self.name.startswith("addition") else "repair"

    @property
    def caption(self) -> str:
        return self.figure.caption

    def settings(self) -> dict[str, str | None]:
        return {"draw": f"arithlens.figures.{self.figure.draw}", "label": self.label}

    def entry(self) -> dict[str, str | None]:
        """What the report says of it."""
        return {
            "figure": self.figure.name,
            "file": self.file,
            "label": self.label,
            "caption": self.caption,
        }


def panels(plan: Plan) -> list[Panel]:
    """The first panel of a paper's figure has its bare name, and later ones add their model's.

    In a whole study, a paper's figure that no model feeds is still drawn, as an empty panel.
    """
    shown, found = plan.study.figures.models, []
    for figure in FIGURES:
        units = [
            u
            for u in plan.of_kind(*figure.kinds)
            if figure.keep(u) and (shown == "all" or u.model in shown)
        ]
        leading = [unit for unit in units if unit.kind == figure.kinds[0]]
        numbered = "_fig" in figure.name
        if figure.each and leading:
            labels = dict.fromkeys(getattr(unit, figure.each) for unit in leading)
            for index, label in enumerate(labels):
                name = figure.name if numbered and not index else f"{figure.name}_{label}"
                own = [unit for unit in units if getattr(unit, figure.each) == label]
                found.append(Panel(figure, name, label, own))
        elif leading or (numbered and not plan.only):
            found.append(Panel(figure, figure.name, None, units))
    return found
