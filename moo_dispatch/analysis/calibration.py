"""What calibration does to a conditioned policy's front, at 11 and 21 preferences."""

from collections.abc import Sequence
from typing import get_args

from moo_dispatch.analysis.measurements import Rows
from moo_dispatch.experiments.box import fixed_box
from moo_dispatch.experiments.evaluation import Sample
from moo_dispatch.experiments.jobs import Job
from moo_dispatch.metrics.fronts import Box, Points
from moo_dispatch.metrics.indicators import hypervolume, sparsity
from moo_dispatch.policies.base import Member, even_preferences
from moo_dispatch.policies.playing import play_members
from moo_dispatch.solvers.calibration import Spacing, calibrate
from moo_dispatch.terminal.seeds import Stream


def calibration(job: Job, members: Sequence[Member], episodes: int) -> Rows:
    """`episodes` instances to calibrate on, and as many test instances to score on."""

    def front(weights: Sequence[float], stream: Stream) -> Points:
        instances = Sample(job.scenario, stream=stream).draw(range(episodes))
        played = play_members([Member(members[0].policy, w) for w in weights], instances)
        return job.objectives.means(played)

    even = even_preferences(21)
    probed = front(even, Stream.VALIDATION)
    grids = {"even": even} | {by: calibrate(even, probed, even, by) for by in get_args(Spacing)}
    fronts = {name: front(weights, Stream.TEST) for name, weights in grids.items()}
    box, min_max = fixed_box(job.scenario), Box.min_max(list(fronts.values()))
    return [
        {
            "preferences": len(points),
            "spacing": name,
            "hypervolume": hypervolume(box.normalise(points)),
            "sparsity": sparsity(min_max.normalise(points)),
        }
        for name, dense in fronts.items()
        for points in (dense[::2], dense)
    ]
