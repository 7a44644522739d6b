"""One look for every figure."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from io import BytesIO
from itertools import chain, count, cycle
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
import seaborn as sns
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from moo_dispatch.files import write_output

COLOURS = sns.color_palette("colorblind").as_hex()
COLUMN_INCHES, PAGE_INCHES = 3.4, 7.0
Looks = dict[str, dict[str, Any]]
Panels = Sequence[Sequence[Callable[[Axes], object]]]  # rows of functions that each draw one

_RED = "#b2182b"  # the palette's own is too like its orange
# A solver keeps its colour and marker in every figure. Users' own get the dark colours below.
_SOLVERS = {
    "pamoo": (COLOURS[0], "o"),
    "gp-nsga2": (COLOURS[1], "s"),
    "gp-moead": (COLOURS[2], "D"),
    "pamoo-es": (_RED, "P"),
    "pamoo-es-general": ("#e7298a", "X"),
    "outer-loop": (COLOURS[4], "^"),
    "pamoo-es-calibrated": (COLOURS[5], "X"),
    "rule-sweep": (COLOURS[7], "v"),
    "pamoo-calibrated": (COLOURS[9], "h"),
    "policy-fusion": (COLOURS[4], "d"),
    "tuned-rule": ("#555555", "8"),
    "assignment": ("#6b4226", "*"),
    "inventory": (COLOURS[6], "H"),
    "gangs": ("#b5b500", "s"),
    # These train one policy, and share the colours of their nearest kin above.
    "ppo": (COLOURS[0], "<"),
    "gp": (COLOURS[1], ">"),
    "expert-ppo": (COLOURS[4], "p"),
    "pamoo-es-idle": (_RED, "X"),
    "supply-demand": (COLOURS[7], "^"),
}
_OTHERS = [("#000000", "*"), ("#332288", "<"), ("#882255", ">"), ("#117733", "p"), ("#999933", "d")]
_VARIANTS = [{}, {"linestyle": "--", "markerfacecolor": "white"}, {"linestyle": ":", "marker": "."}]
# Users' names are text, not formulas; journals refuse the default Type 3 fonts.
_SETTINGS: Any = {"text.parse_math": False, "pdf.fonttype": 42}

_CJK_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "Droid Sans Fallback"),
    *("Microsoft YaHei", "Malgun Gothic", "PingFang SC", "Arial Unicode MS"),
)


@cache
def _fonts() -> list[str]:
    """Matplotlib takes each character from the first of these that has it."""
    installed = font_manager.get_font_names()
    return ["sans-serif", *(name for name in _CJK_FONTS if name in installed)]


def plot_text(name: object) -> str:
    """A user's name for a label. A character that no font has is spelt out, not drawn as a box."""
    paths = (font_manager.findfont(font_manager.FontProperties(family=[name])) for name in _fonts())
    fonts = list(map(font_manager.get_font, paths))
    text = "".join(
        each if any(font.get_char_index(ord(each)) for font in fonts) else ascii(each)[1:-1]
        for each in str(name)
    )
    return f"\N{ZERO WIDTH SPACE}{text}" if text.startswith("_") else text  # or legends skip it


def labels_of(frame: pd.DataFrame) -> pd.Series[str]:
    return frame["label" if "label" in frame else "solver"]


def solver_looks(frame: pd.DataFrame) -> Looks:
    """A look per label. A solver's second label, or its `-thesis` form, is hollow and dashed."""
    known, others, seen, looks = dict(_SOLVERS), cycle(_OTHERS), Counter[str](), {}
    for label, solver in dict(zip(labels_of(frame), frame["solver"], strict=True)).items():
        solver = solver.partition(" (")[0]
        family = solver.removesuffix("-thesis")
        if family not in known:
            known[family] = next(others)
        colour, marker = known[family]
        variant = _VARIANTS[(seen[solver] + (family != solver)) % len(_VARIANTS)]
        looks[label] = {"color": colour, "marker": marker, **variant}
        seen[solver] += 1
    return looks


def distinct_colours(frame: pd.DataFrame) -> dict[str, str]:
    """A colour per label, for where there is no dash to tell a solver from its kin."""
    usual = {label: look["color"] for label, look in solver_looks(frame).items()}
    hues = (sns.husl_palette(1, h=0.618 * turn % 1, l=0.5).as_hex()[0] for turn in count())
    dark = chain((colour for colour, _ in _OTHERS), hues)  # the golden ratio keeps hues apart
    spare, colours = (colour for colour in dark if colour not in usual.values()), dict[str, str]()
    for label, colour in usual.items():
        colours[label] = next(spare) if colour in colours.values() else colour
    return colours


def save_figure(
    paths: Sequence[Path],
    draw: Callable[[Sequence[Axes]], object],
    panels: tuple[int, int] = (1, 1),
    inches: tuple[float, float] = (5.2, 3.9),
    font_scale: float = 1.1,
    dpi: int = 160,
) -> None:
    """Draw on a grid of (rows, columns) panels, each `inches` large, and save to every path."""
    context = sns.plotting_context("paper", font_scale=font_scale)
    with (
        sns.axes_style("whitegrid"),
        context,
        mpl.rc_context(_SETTINGS | {"font.family": _fonts()}),
    ):
        figure = Figure((inches[0] * panels[1], inches[1] * panels[0]), layout="constrained")
        draw(list(figure.subplots(*panels, squeeze=False).flat))
        for path in paths:
            undated = {"CreationDate": None} if path.suffix == ".pdf" else None
            figure.savefig(image := BytesIO(), format=path.suffix[1:], dpi=dpi, metadata=undated)
            write_output(path, image.getvalue())


def save_panels(paths: Sequence[Path], panels: Panels, journal: bool = False) -> None:
    """With one legend on top. A journal's figure is a column wide, or a page for several across."""
    rows, columns = len(panels), len(panels[0])

    def draw(axes: Sequence[Axes]) -> None:
        entries: dict[str, Any] = {}
        for panel, ax in zip(chain(*panels), axes, strict=True):
            panel(ax)
            handles, labels = ax.get_legend_handles_labels()
            entries |= dict(zip(labels, handles, strict=True))
            if legend := ax.get_legend():
                legend.remove()
        across = 3 if journal and columns > 1 else 2 * columns
        place: dict[str, Any] = {"loc": "outside upper center", "ncols": across, "frameon": False}
        if entries:
            axes[0].figure.legend(entries.values(), entries, **place)

    if journal:
        width = COLUMN_INCHES if columns == 1 else PAGE_INCHES / columns
        save_figure(paths, draw, (rows, columns), (width, 0.85 * width + 0.3 / rows), 0.85, 300)
    else:
        save_figure(paths, draw, (rows, columns), (5.2, 3.9 + 0.8 / rows))
