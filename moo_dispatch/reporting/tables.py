"""Writing tables of text and `Number`s as Markdown, LaTeX and CSV. Users' names stay text."""

import re
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd
from pylatexenc.latexencode import get_builtin_uni2latex_dict, unicode_to_latex

from moo_dispatch.errors import printable
from moo_dispatch.files import write_output
from moo_dispatch.reporting.cells import Number


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    return table.map(lambda cell: "-" if pd.isna(cell) else str(cell))


def _one_line(text: object) -> str:
    return printable(" ".join(str(text).split()))


def markdown_text(text: object) -> str:
    special = r"([\\`\[\]<>|&$~]|(?<![\d ])\*|\*(?=\S)|(?<![^\W_])_|_(?![^\W_]))"
    return re.sub(special, r"\\\1", _one_line(text))


def to_markdown(table: pd.DataFrame) -> str:
    text = as_text(table).map(markdown_text).rename(columns=markdown_text)
    align = ["left"] + ["right"] * (table.shape[1] - 1)
    return text.to_markdown(index=False, disable_numparse=True, colalign=align) + "\n"


def latex_text(text: object) -> str:
    """Letters that LaTeX has no command for stay, for XeLaTeX or LuaLaTeX; pdfLaTeX gets codes."""
    commands, escaped = get_builtin_uni2latex_dict(), ""
    for known, same in groupby(
        _one_line(text), lambda each: each.isascii() or ord(each) in commands
    ):
        part = "".join(same)
        codes = " ".join(f"U+{ord(each):04X}" for each in part)
        unicode = rf"\ifdefined\Umathchar{{}}{part}\else{{}}{codes}\fi{{}}"
        escaped += unicode_to_latex(part) if known else unicode
    # An opening bracket or star after a row's end would be taken for an option.
    return f"{{}}{escaped}" if escaped.startswith(("[", "*")) else escaped


def to_latex(table: pd.DataFrame, caption: str = "", footnote: str = "") -> str:
    """A bare `tabular`, or with a caption a float that shrinks to the page's width if need be."""
    styled = as_text(table).style.hide().format(latex_text).format_index(latex_text, axis=1)
    text = styled.to_latex(column_format="l" + "r" * (table.shape[1] - 1), hrules=True)
    if footnote:
        line = rf"\multicolumn{{{table.shape[1]}}}{{l}}{{\footnotesize {latex_text(footnote)}}}"
        text = text.replace("\\bottomrule\n", f"\\bottomrule\n{line}\n")
    if not caption:
        return text
    return (
        f"\\begin{{table*}}\n\\centering\n\\caption{{{latex_text(caption)}}}\n"
        "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
        f"{text.rstrip()}}}\n\\end{{table*}}\n"
    )


def spreadsheet_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, unless a quote comes first."""
    risky = isinstance(cell, str) and re.match(r"\s*[-+=@]", cell)
    return f"'{cell}" if risky and not re.fullmatch(r"[-+]?[\d.]*", str(cell)) else cell


def plain_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """With each interval, and the marks of significance, in columns of their own."""
    columns: dict[str, Any] = {}
    for heading, cells in table.items():
        fields = (c.fields() if isinstance(c, Number) else {"": c} for c in cells)
        parts = pd.DataFrame({"": None} | each for each in fields).replace("-", None)
        columns |= {f"{heading}{suffix}": part for suffix, part in parts.items()}
        if any(marks := [isinstance(cell, Number) and cell.significant for cell in cells]):
            columns[f"{heading} significant"] = marks
    return pd.DataFrame(columns)


def write_spreadsheet(table: pd.DataFrame, path: Path) -> None:
    words = table.select_dtypes(exclude="number")
    safe = table.assign(**words.map(spreadsheet_text)).rename(columns=spreadsheet_text)
    text = safe.to_csv(index=False, lineterminator="\n")
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    write_output(path, text.encode("utf-8" if text.isascii() else "utf-8-sig"))
