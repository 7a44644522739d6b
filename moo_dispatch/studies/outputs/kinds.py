"""Every kind of output that a study file may name."""

from typing import Annotated

from pydantic import Field

from moo_dispatch.studies.outputs.cases import Idle, IdleAgainst, IdleByCase, Imitation, Offline
from moo_dispatch.studies.outputs.comparison import ComparisonFiles
from moo_dispatch.studies.outputs.curves import Anytime, Leads, Learning, Stages
from moo_dispatch.studies.outputs.fronts import Fronts, Indicators, Points
from moo_dispatch.studies.outputs.leaderboard import LeaderboardFiles
from moo_dispatch.studies.outputs.replayed import Calibration, LookAhead
from moo_dispatch.studies.outputs.tracks import General, Problems, Transfer

AnyOutput = Annotated[
    (ComparisonFiles | LeaderboardFiles)
    | (Indicators | Points | Fronts)
    | (Anytime | Leads | Stages | Learning)
    | (LookAhead | Calibration)
    | (Problems | General | Transfer)
    | (Idle | IdleByCase | IdleAgainst | Offline | Imitation),
    Field(discriminator="kind"),
]
