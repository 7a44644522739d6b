"""The measurements that each kind of output needs, beyond its runs."""

from collections.abc import Callable

from moo_dispatch.analysis.follow_ups import FollowUp
from moo_dispatch.analysis.idle import idle, imitation, offline
from moo_dispatch.analysis.lookahead import lookahead_follow_ups
from moo_dispatch.analysis.transfer import transfer
from moo_dispatch.studies.files import Output, Row
from moo_dispatch.studies.plan import Plan
from moo_dispatch.terminal.cases import Case


def of_lookahead(plan: Plan, output: Output) -> list[FollowUp]:
    """Look-ahead is dear, so it plays each row's first job on a sixteenth of the instances."""
    follow_ups = []
    for row in output.rows:
        job, futures = plan.first_job(row), plan.study.scope(row.run, plan.profile).futures
        follow_ups += lookahead_follow_ups(job, max(2, job.sizes.test_episodes // 16), futures)
    return follow_ups


def of_transfer(plan: Plan, output: Output) -> list[FollowUp]:
    job = plan.first_job(output.rows[0])
    return [FollowUp(transfer, job, (max(2, job.sizes.test_episodes // 4),))]


def idle_of(plan: Plan, row: Row, case: Case) -> list[FollowUp]:
    """A case that only spells out its scenario's own values shares that one's measurements."""
    plain = Case(case.scenario)
    shared = plain if plain.build() == case.build() else case
    return [FollowUp(idle, job, (shared,)) for job in plan.seeds(row)]


def of_idle(plan: Plan, output: Output) -> list[FollowUp]:
    cases = plan.cases(output)
    return [each for row in output.rows for case in cases for each in idle_of(plan, row, case)]


def of_offline(plan: Plan, output: Output) -> list[FollowUp]:
    """The search starts from the last row's policy, on one test instance in 16."""
    row = output.rows[-1]
    job, swaps = plan.first_job(row), plan.study.scope(row.run, plan.profile).swaps
    return [
        FollowUp(offline, job, (case, instance, swaps))
        for case in plan.cases(output)
        for instance in range(max(2, job.sizes.test_episodes // 16))
    ]


def of_imitation(plan: Plan, output: Output) -> list[FollowUp]:
    """Each seed has training instances of its own, so only the first seed's are replayed."""
    jobs = plan.seeds(output.rows[0])[: 1 if output.split == "training" else None]
    return [
        FollowUp(imitation, job, (case, output.split))
        for case in plan.cases(output)
        for job in jobs
    ]


_NEEDS: dict[str, list[Callable[[Plan, Output], list[FollowUp]]]] = {
    "lookahead": [of_lookahead],
    "transfer": [of_transfer],
    "idle": [of_idle],
    "idle-by-case": [of_idle],
    "idle-against": [of_idle],
    "offline": [of_idle, of_offline],
    "imitation": [of_imitation],
}


def follow_ups(plan: Plan) -> list[FollowUp]:
    return [
        each
        for output in plan.study.outputs
        for needed in _NEEDS.get(output.kind, [])
        for each in needed(plan, output)
    ]
