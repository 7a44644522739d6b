"""Writing studies' tables and figures, and the page that shows them all."""

from collections.abc import Sequence
from pathlib import Path

from moo_dispatch.files import write_output
from moo_dispatch.reporting.tables import markdown_text, to_csv, to_latex, to_markdown
from moo_dispatch.studies import figures, idle_tables, learning, tables
from moo_dispatch.studies.files import Output
from moo_dispatch.studies.plan import Plan

FIGURES = {
    "fronts": figures.fronts,
    "anytime": figures.anytime,
    "idle-against": figures.idle_against,
    "learning": learning.learning,
}
TABLES = {
    "indicators": tables.indicators,
    "points": tables.points,
    "lookahead": tables.lookahead,
    "transfer": tables.transfer,
    "stages": learning.stages,
    "idle": idle_tables.idle,
    "idle-by-case": idle_tables.idle_by_case,
    "offline": idle_tables.offline,
    "imitation": idle_tables.imitation,
}


def _write_output(plan: Plan, output: Output, folder: Path) -> str:
    """Returns its section of the page."""
    name, title = output.file, markdown_text(output.title)
    if output.kind in FIGURES:
        suffixes = ["png", "pdf"]
        caption = FIGURES[output.kind](plan, output, [folder / f"{name}.{s}" for s in suffixes])
        body = f"![{title}]({name}.png)\n\n{markdown_text(f'{caption} {output.note}')}\n"
    else:
        table, caption = TABLES[output.kind](plan, output)
        caption = f"{caption} {output.note}".strip()
        body = f"{to_markdown(table)}\n{markdown_text(caption)}\n"
        texts = {
            "md": f"# {title}\n\n{body}",
            "csv": to_csv(table),
            "tex": to_latex(table, f"{output.title}. {caption}"),
        }
        for suffix, text in texts.items():
            write_output(folder / f"{name}.{suffix}", text)
        suffixes = list(texts)
    links = ", ".join(f"[{suffix}]({name}.{suffix})" for suffix in suffixes)
    return f"### {title}\n\n{body}\nFiles: {links}\n"


def write_outputs(plans: Sequence[Plan], folder: Path) -> str:
    """Returns a Markdown page of them all, whose links lead into `folder`."""
    sections = []
    for plan in plans:
        sections.append(f"## {markdown_text(plan.study.title)}\n")
        sections += [_write_output(plan, output, folder) for output in plan.study.outputs]
    return "\n".join(sections)
