"""A plan in words and small tables, for the terminal and for the page alike."""

import textwrap
from typing import NamedTuple

import pandas as pd

from moo_dispatch.errors import printable
from moo_dispatch.planning.differences import Gain
from moo_dispatch.planning.figures import Record, when
from moo_dispatch.planning.fleets import FleetPlan
from moo_dispatch.planning.goals import NEAR_ENOUGH
from moo_dispatch.planning.trials import GANGS, likely
from moo_dispatch.reading.work_lists import counted

MANY_PER_CRANE = 6  # trucks; terminals use 3 to 6
_MEASURES = {
    "truck_hours": ("Truck-hours", ",.0f"),
    "turnaround_min": ("Mean turnaround (min)", ",.0f"),
    "late_hours": ("Vessel-hours late", ",.2f"),
    "empty_km": ("Driven empty (km)", ",.0f"),
    "fuel_litres": ("Fuel (litres)", ",.0f"),
    "co2_tonnes": ("CO2 (tonnes)", ",.2f"),
    "cost_truck_hours": ("Cost of trucks{}", ",.0f"),
    "cost_fuel_litres": ("Cost of fuel{}", ",.0f"),
    "cost_co2_tonnes": ("Cost of CO2{}", ",.0f"),
    "cost_late_hours": ("Cost of lateness{}", ",.0f"),
    "cost_total": ("Cost in all{}", ",.0f"),
}


class Section(NamedTuple):
    title: str
    sentences: list[str]
    table: pd.DataFrame | None = None


def _by_shift(trucks: list[int]) -> str:
    last = max(at for at, count in enumerate(trucks) if count)
    return " / ".join(map(str, trucks[: last + 1]))


def _saving(plan: FleetPlan, record: Record) -> str:
    if not (gangs := record["gangs"]):
        return "No fleet of fixed gangs manages that."
    if plan.chosen.way == GANGS:
        return "No other way of dispatching does clearly better than fixed gangs here."
    if saved := record["saved_truck_hours"]:
        return (
            f"Fixed gangs need {gangs['truck_hours']:,.0f} truck-hours for that, so this saves "
            f"{saved:,.0f} ({saved / gangs['truck_hours']:.0%})."
        )
    gain = Gain(**gangs["savings"]["turnaround_min"]).in_words("min")
    return f"Fixed gangs need as many truck-hours. In a vessel's mean stay, this makes {gain}."


def _tight_deadlines(plan: FleetPlan, record: Record) -> list[str]:
    goals = plan.goals
    spare_min = -likely(goals.past_due_min(plan.soonest))
    tight = (spare_min < (NEAR_ENOUGH - 1) * (goals.due_min - goals.planned_min)) & ~goals.missed
    return [
        f"{vessel['name']} has only {spare_min[at]:.0f} min to spare with any fleet, and the last "
        "minutes take many trucks: a later deadline would save them."
        for at, vessel in enumerate(record["vessels"])
        if tight[at]
    ]


def _verdict(plan: FleetPlan, record: Record) -> Section:
    chosen, goals, summary = plan.chosen, plan.goals, record["plan"]
    fleet = counted(max(chosen.roster), "truck")
    if any(chosen.roster[1:]):
        fleet = f"{_by_shift(list(chosen.roster))} trucks by shift"
    way = "in fixed gangs" if chosen.way == GANGS else f"dispatched by {chosen.way}"
    opening = "Recommended" if plan.recommended_trucks else "No fleet will do. The nearest"
    sentences = [f"{opening}: {fleet} ({chosen.truck_hours:,.0f} truck-hours), {way}."]
    soonest = likely(plan.soonest.finish_min)
    limit = f" of up to {counted(most, 'truck')}" if (most := plan.request.most_trucks) else ""
    sentences += [
        f"No fleet{limit} gets {vessel['name']} done by {when(plan, vessel['deadline_min'])} nine "
        f"days in ten: at best it is {when(plan, soonest[at])}. It is planned for "
        f"{when(plan, vessel['planned_for_min'])} instead."
        for at, vessel in enumerate(record["vessels"])
        if not vessel["can_be_met"]
    ]
    if any(vessel["deadline_min"] is None for vessel in record["vessels"]):
        sentences.append(
            f"A vessel with no deadline may stay {NEAR_ENOUGH - 1:.0%} longer than it would with "
            "trucks to spare."
        )
    if max(chosen.roster) > MANY_PER_CRANE * record["cranes"]:
        sentences += _tight_deadlines(plan, record)
    aim = "as planned" if goals.missed.any() else "in time"
    sentences.append(
        f"Every vessel is done {aim} in {summary['in_time_share']:.0%} of {summary['episodes']} "
        "fresh simulated days; the aim is 90%."
    )
    return Section("Recommendation", [*sentences, _saving(plan, record)])


def _shifts(plan: FleetPlan, record: Record) -> Section:
    table = pd.DataFrame(record["shifts"])
    headings = {"start": "From", "end": "To", "trucks": "Trucks"}
    if plan.gangs and plan.chosen.way != GANGS:
        headings["trucks_under_gangs"] = "In gangs"
    return Section("Trucks by shift", [], table[list(headings)].rename(columns=headings))


def _vessels(plan: FleetPlan, record: Record) -> Section:
    rows = [
        {
            "Vessel": vessel["name"],
            "Arrives": when(plan, vessel["arrival_min"]),
            "Deadline": when(plan, due) if (due := vessel["deadline_min"]) else "none",
            "Done, typically": when(plan, vessel["finish_median_min"]),
            "9 days in 10": when(plan, vessel["finish_p90_min"]),
            "In time": f"{vessel['in_time_share']:.0%}" if due else "",
        }
        for vessel in record["vessels"]
    ]
    if plan.gangs and plan.chosen.way != GANGS:
        for row, vessel in zip(rows, record["gangs"]["vessels"], strict=True):
            row["Typically in gangs"] = when(plan, vessel["finish_median_min"])
    return Section("Vessels", [], pd.DataFrame(rows))


def _gangs(plan: FleetPlan, record: Record) -> Section:
    rows = [
        {
            "From": when(plan, deal["from_min"]),
            "Vessel": deal["vessel"],
            "Trucks on each crane": ", ".join(f"{c}: {n}" for c, n in deal["trucks"].items()),
        }
        for deal in record["gangs"]["sizes"]
    ]
    how = f"With {_by_shift(record['gangs']['trucks_by_shift'])} trucks, on a typical day."
    rest = "When a crane is done, its trucks join the others."
    return Section("The best gangs", [how, rest], pd.DataFrame(rows))


def _costs(plan: FleetPlan, record: Record) -> Section:
    prices, gangs, rows = plan.brief.prices, record["gangs"], []
    currency = f" ({prices.currency})" if prices and prices.currency else ""
    for name, (heading, spec) in _MEASURES.items():
        if name in record["plan"]:
            rows.append(
                {"": heading.format(currency), "This plan": f"{record['plan'][name]:{spec}}"}
            )
            if gangs and plan.chosen.way != GANGS:
                rows[-1]["Gangs"] = f"{gangs[name]:{spec}}"
                rows[-1]["Difference"] = Gain(**gangs["savings"][name]).in_words(spec=spec)
    rates = "Fuel is at the scenario's rates." if prices else "Fuel is at assumed rates."
    hint = [] if prices else ["With [prices] in the scenario, all this is also given in money."]
    return Section("What the day takes", ["Means over the days.", rates, *hint], pd.DataFrame(rows))


def _bottleneck(record: Record) -> Section:
    kinds = [f"the {kind}" for kind in record["bottleneck"]]
    verdict = "None of these clearly helps."
    if kinds:
        verdict = f"The bottleneck is {kinds[0]}"
        verdict += f", or {' or '.join(kinds[1:])}: noise hides which." if kinds[1:] else "."
    rows = [
        {
            "Tried on the same days": f"{each['kind'].capitalize()}: {each['change']}",
            "Mean turnaround": Gain(**each["turnaround_saved_min"]).in_words("min"),
        }
        for each in record["tried"]
    ]
    return Section("Bottleneck", [verdict], pd.DataFrame(rows))


def _what_ifs(record: Record) -> Section:
    def needing(needs: Record | None) -> dict[str, str]:
        if not needs:
            return {"Needs trucks": "no fleet will do"}
        cost = {"Cost": f"{needs['cost_total']:,.0f}"} if "cost_total" in needs else {}
        hours = {"Truck-hours": f"{needs['truck_hours']:,.0f}"}
        return {"Needs trucks": _by_shift(needs["trucks_by_shift"])} | hours | cost

    own = record["plan"]
    rows = [{"Scenario": record["scenario"], "In time": f"{own['in_time_share']:.0%}"}]
    rows[0] |= {"Mean turnaround": f"{own['turnaround_min']:,.0f} min"} | needing(own)
    for other in record["what_ifs"]:
        gain = Gain(**other["turnaround_saved_min_with_these_trucks"])
        row = {
            "Scenario": other["name"],
            "In time": f"{other['in_time_share_with_these_trucks']:.0%}",
            "Mean turnaround": gain.in_words("min"),
        }
        rows.append(row | needing(other["needs"]))
    how = "First with the recommended trucks, then with the fewest that meet the same times."
    return Section("What if", [how], pd.DataFrame(rows).fillna(""))


def _fleets(plan: FleetPlan, record: Record) -> Section:
    rows = [
        {
            "Trucks": each["trucks"],
            "Dispatching": str(option.way),
            "In time": f"{each['in_time_share']:.0%}",
            "All done, 9 days in 10": when(plan, each["finish_p90_min"]),
        }
        for option, each in zip(plan.fleets, record["sweep"][len(plan.sweep) :], strict=True)
    ]
    fewest = min(plan.request.fleets)
    why = f"{fewest} was the fewest tried from --trucks. The recommendation isn't bound by those."
    return Section("The fleets asked for, on every shift", [why], pd.DataFrame(rows))


def sections(plan: FleetPlan, record: Record) -> list[Section]:
    """`record` is the plan's, from `figures.as_record`."""
    assumptions = plan.brief.document.assumptions if plan.brief.document else ""
    basis = [
        f"{counted(record['tasks'], 'task')} on {counted(record['cranes'], 'crane')}.",
        f"Layout: {record['layout']}.",
        *filter(None, [assumptions]),
        "Shifts are paid whole. ± is a 95% interval.",
    ]
    return [
        _verdict(plan, record),
        _shifts(plan, record),
        _vessels(plan, record),
        *([_gangs(plan, record)] if plan.gangs else []),
        _costs(plan, record),
        _bottleneck(record),
        *([_what_ifs(record)] if plan.what_ifs else []),
        *([_fleets(plan, record)] if plan.fleets else []),
        Section("Basis", basis),
    ]


def as_text(parts: list[Section]) -> str:
    blocks = []
    for index, (title, sentences, table) in enumerate(parts):
        paragraphs = [f"{title}. {' '.join(sentences)}".strip()] if index else sentences
        lines = [textwrap.fill(printable(each), 100, break_on_hyphens=False) for each in paragraphs]
        if table is not None:
            cells = table.astype(str).map(printable)
            lines.append(cells.to_markdown(index=False, tablefmt="simple", disable_numparse=True))
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)
