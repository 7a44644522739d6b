"""What all outputs share."""

from abc import abstractmethod
from pathlib import Path

import pandas as pd
from pydantic import Field

from moo_dispatch.analysis.measurements import Measurement
from moo_dispatch.errors import InputError
from moo_dispatch.files import write_output
from moo_dispatch.reporting.cells import Number
from moo_dispatch.reporting.style import Panels, save_panels
from moo_dispatch.reporting.tables import (
    markdown_text,
    plain_numbers,
    to_latex,
    to_markdown,
    write_spreadsheet,
)
from moo_dispatch.studies.plan import Plan, Row
from moo_dispatch.studies.runs import Strict

Captioned = tuple[pd.DataFrame, str]


class Output(Strict):
    file: str = Field(pattern=r"^\w[\w-]{0,99}$")
    title: str
    rows: list[Row] = Field(min_length=1, max_length=100)
    note: str = ""

    def check(self, plan: Plan) -> None:
        """Before any training."""
        jobs = [plan.first_job(row) for row in self.rows]
        for row, job in zip(self.rows, jobs, strict=True):
            row.kept(job)
        if len({(job.scenario.resized(1), job.objectives) for job in jobs}) > 1:
            raise InputError(f"the rows of {self.file} must share one scenario, and its objectives")

    def measurements(self, plan: Plan) -> list[Measurement]:  # noqa: ARG002
        """What it needs beyond its runs."""
        return []

    @abstractmethod
    def files(self, plan: Plan) -> list[str]: ...

    @abstractmethod
    def write(self, plan: Plan, folder: Path) -> str:
        """Returns its section of the study's page."""

    def _section(self, plan: Plan, body: str) -> str:
        links = ", ".join(f"[{n.removeprefix(f'{self.file}.')}]({n})" for n in self.files(plan))
        return f"### {markdown_text(self.title)}\n\n{body}\nFiles: {links}\n"


class Table(Output):
    @abstractmethod
    def table(self, plan: Plan) -> Captioned: ...

    def files(self, plan: Plan) -> list[str]:  # noqa: ARG002
        return [f"{self.file}.{suffix}" for suffix in ("md", "csv", "tex")]

    def write(self, plan: Plan, folder: Path) -> str:
        table, caption = self.table(plan)
        caption = f"{caption} {self.note}".strip()
        body = f"{to_markdown(table)}\n{markdown_text(caption)}\n"
        markdown, spreadsheet, latex = (folder / name for name in self.files(plan))
        write_output(markdown, f"# {markdown_text(self.title)}\n\n{body}")
        write_spreadsheet(plain_numbers(table), spreadsheet)
        write_output(latex, to_latex(table, f"{self.title}. {caption}"))
        return self._section(plan, body)


class Figure(Output):
    @abstractmethod
    def panels(self, plan: Plan) -> tuple[Panels, str]:
        """With the caption."""

    def files(self, plan: Plan) -> list[str]:  # noqa: ARG002
        return [f"{self.file}.png", f"{self.file}.pdf"]

    def write(self, plan: Plan, folder: Path) -> str:
        panels, caption = self.panels(plan)
        save_panels([folder / name for name in self.files(plan)], panels, journal=True)
        image = f"![{markdown_text(self.title)}]({self.file}.png)"
        return self._section(plan, f"{image}\n\n{markdown_text(f'{caption} {self.note}')}\n")


def thesis_cell(value: str | float) -> str | Number:
    return value if isinstance(value, str) else Number(value, ",.10g")


def thesis_cells(row: Row, trucks: int) -> dict[str, str | Number]:
    return {
        f"Thesis's {heading}": thesis_cell(v.get(trucks, "-") if isinstance(v, dict) else v)
        for heading, v in row.thesis.items()
    }
