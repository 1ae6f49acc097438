"""What the studies share: a folder of tables and figures with its page of findings, and one look."""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from oddsbox import rounding

OUTPUTS = Path(__file__).resolve().parents[1] / "outputs"
BLUE, ORANGE, GREY, INK, PALE = "#0b4f8a", "#d0700a", "#808080", "#1a1a1a", "#d3e3f1"
# Each has its own dashes and marker, so that no meaning rests on colour.
LINES = [
    {"color": colour, "linestyle": dashes}
    for colour, dashes in zip((BLUE, ORANGE, INK, GREY), ("-", "--", ":", "-."), strict=True)
]
MARKERS = "os^D"
STYLE = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 150,
}


def span(lower: float, upper: float, digits: int = 4) -> str:
    """Bounds rounded outwards. The first rounding keeps the tolerance from moving an exact value."""
    return rounding.span(round(lower, 9), round(upper, 9), digits).replace("inf", "∞")


def ends(name: str, bounds) -> dict[str, float]:
    """The pair of columns that `Findings.table` shows as one range."""
    return {f"{name} lower": bounds.lower, f"{name} upper": bounds.upper}


def cells(counts) -> str:
    return "`{:g} {:g} / {:g} {:g}`".format(*counts)


class Findings:
    """A study's folder. The page is written last, so a claim that fails its check leaves none."""

    def __init__(self, name: str, title: str) -> None:
        self.page = OUTPUTS / name / "findings.md"
        self.page.parent.mkdir(parents=True, exist_ok=True)
        self.page.unlink(missing_ok=True)
        self.parts = [f"# {title}", f"Written by `studies/{name}.py`. Ranges are rounded outwards."]
        plt.switch_backend("agg")
        plt.rcParams.update(STYLE)

    def say(self, text: str) -> None:
        self.parts.append("\n".join(line.strip() for line in text.strip().splitlines()))

    def save(self, name: str, frame: pd.DataFrame) -> str:
        """Write a CSV file, and return the link to it."""
        frame.to_csv(self.page.with_name(f"{name}.csv"), index=False, float_format="%.10g")
        return f"[{name}.csv]({name}.csv)"

    def table(self, name: str, frame: pd.DataFrame, formats: dict[str, str] | None = None) -> None:
        """Save a table and show it. Columns "x lower" and "x upper" are shown as one range."""
        shown = {}
        for column, values in frame.items():
            if (stem := column.removesuffix(" lower")) != column:
                shown[stem] = list(map(span, values, frame[f"{stem} upper"]))
            elif not column.endswith(" upper"):
                style = (formats or {}).get(column, "z.3f" if values.dtype.kind == "f" else "")
                shown[column] = [format(value, style) for value in values]
        rows = [list(shown), ["---"] * len(shown), *zip(*shown.values(), strict=True)]
        self.parts += ["\n".join(f"| {' | '.join(row)} |" for row in rows), f"Data: {self.save(name, frame)}"]

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        figure.savefig(self.page.with_name(f"{name}.png"))
        plt.close(figure)
        self.parts.append(f"![{caption}]({name}.png)")

    def write(self) -> None:
        self.page.write_text("\n\n".join(self.parts) + "\n", encoding="utf-8")
        print(f"Wrote {self.page.relative_to(OUTPUTS.parent)}")
