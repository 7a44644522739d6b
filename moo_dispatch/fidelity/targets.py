"""The thesis's published figures, and the scenarios that stand for them here."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moo_dispatch.terminal.model import Model
from moo_dispatch.terminal.scenario import Scenario


def thesis_table(number: str) -> pd.DataFrame:
    (path,) = (Path(__file__).parent / "thesis").glob(f"table_{number.replace('.', '_')}_*.csv")
    return pd.read_csv(path)


def thesis_front_ends() -> NDArray[np.float64]:
    """The least idle time and the least empty distance of Table 5.2."""
    return np.asarray(thesis_table("5.2")[["idle_min_per_qc", "empty_m_per_task"]].min(), float)


def table_4_4_scenarios(model: Model) -> list[Scenario]:
    return [
        model.configuration(
            "table-4.4",
            row["trucks"],
            row["cranes"],
            row["tasks"],
            mixed=row["stacking"] == "mixed",
            centralised=row["yards"] == "centralized",
        )
        for row in thesis_table("4.4").to_dict("records")
    ]
