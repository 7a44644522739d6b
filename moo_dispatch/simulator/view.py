"""What a dispatcher knows at one decision. docs/python.md defines every field."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from moo_dispatch.arrays import Array
from moo_dispatch.errors import InputError
from moo_dispatch.simulator import forecast
from moo_dispatch.simulator.forecast import PLACE, Forecast
from moo_dispatch.simulator.state import EVENT, Records, State
from moo_dispatch.terminal.instances import Site

_CALL_FIELDS = "planned_s,deadline_s,setup_s,has_come,arrival_s,ready_s,is_open,tasks_left"


class Means(NamedTuple):
    """Expected times and paces, which are the same for all of a scenario's episodes."""

    quay_cycle_s: float
    yard_gantry_s: float
    yard_store_s: float
    yard_fetch_s: float
    empty_s_per_m: float
    loaded_s_per_m: float


def _read_only(array: Any) -> Any:
    array.flags.writeable = False
    return array if array.dtype.names is None else array.view(np.recarray)


class View:
    """Arrays have a first axis of episodes. Each is a copy, made when it is first read."""

    __slots__ = ("_decision", "_episodes", "_kept", "_site", "_state", "_tasks")

    def __init__(
        self, site: Site, tasks: Records, state: State, decision: int, episodes: NDArray[np.int64]
    ) -> None:
        """It is given no noise, and `state` comes from `without_future`."""
        self._site, self._tasks, self._state = site, tasks, state
        self._decision, self._episodes = decision, episodes
        self._kept: dict[object, Any] = {}

    @staticmethod
    def without_future(state: State) -> State:
        return state._replace(calendar=np.zeros((len(state.clock), 0), EVENT))

    def take(self, rows: Any) -> View:
        """Of those episodes alone."""
        episodes = np.array(self._episodes[rows], ndmin=1)
        return View(self._site, self._tasks, self._state, self._decision, episodes)

    def _read(self, key: object, make: Callable[[], Any]) -> Any:
        if self._state.clock["decisions"][0, 0] != self._decision:
            raise InputError(
                "a view can be read only until its decision is made; keep its arrays instead"
            )
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def _clock(self, field: str, kind: type) -> Any:
        clock = self._state.clock
        return self._read(field, lambda: _read_only(clock[field][self._episodes, 0].astype(kind)))

    def _forecast(self) -> Forecast:
        def make() -> Forecast:
            size, site, state = len(self._episodes), self._site, self._state
            out = Forecast(
                np.zeros((size, site.trucks), forecast.TRUCK),
                np.zeros((size, state.cranes.shape[1]), forecast.CRANE),
                np.zeros((size, len(site.yard_cranes))),
            )
            inbound = np.empty(site.trucks, np.uint32)
            forecast.forecast(site, self._tasks, state, self._episodes, inbound, out)
            return out

        return self._read("forecast", make)  # type: ignore[no-any-return]

    @property
    def now_s(self) -> Array:
        return self._clock("now_s", float)  # type: ignore[no-any-return]

    @property
    def truck(self) -> NDArray[np.int64]:
        """The one that is waiting for a task."""
        return self._clock("truck", np.int64)  # type: ignore[no-any-return]

    @property
    def trucks(self) -> Records:
        return self._read("trucks", lambda: _read_only(self._forecast().trucks.view()))

    @property
    def cranes(self) -> Records:
        return self._read("cranes", lambda: _read_only(self._forecast().cranes.view()))

    def tasks(self, depth: int = 1) -> Records:
        """(episodes, cranes, depth): each crane's next tasks that have no truck yet."""
        if not isinstance(depth, int | np.integer) or depth < 1:
            raise InputError(f"the depth must be a whole number from 1, not {depth!r}")

        def make() -> Records:
            known = self._forecast()
            out = np.zeros((*known.cranes.shape, depth), forecast.TASK)
            forecast.list_tasks(self._site, self._tasks, self._state, self._episodes, known, out)
            return _read_only(out)

        return self._read(("tasks", depth), make)

    @property
    def calls(self) -> Records:
        def make() -> Records:
            plan, known = self._site.calls, self._state.calls[self._episodes]
            columns = np.broadcast_arrays(
                *(plan[name] for name in ("planned_s", "deadline_s", "setup_s")),
                np.isfinite(known["arrival_s"]),
                known["arrival_s"],
                known["ready_s"],
                known["is_open"] > 0,
                known["unserved"],
            )
            return _read_only(np.rec.fromarrays(columns, names=_CALL_FIELDS))

        return self._read("calls", make)

    @property
    def means(self) -> Means:
        return Means(*(getattr(self._site, name) for name in Means._fields))

    def distance_m(self, origins: Records, destinations: Records) -> Array:
        """By road, from each origin to each destination of the same episode.

        Places of the shapes (episodes, trucks) and (episodes, cranes, depth), say, give
        (episodes, trucks, cranes, depth). The result is new, and the caller's to change.
        """
        start, end = self._places(origins), self._places(destinations)
        out = np.empty((len(start), start.shape[1], end.shape[1]))
        forecast.measure(self._site.gaps, start, end, out)
        return out.reshape(*origins.shape, *destinations.shape[1:])

    def _places(self, given: Records) -> Records:
        size = len(self._episodes)
        if getattr(given, "dtype", None) != PLACE or given.shape[:1] != (size,):
            raise InputError("places must be a view's own, with their first axis of episodes")
        places = np.asarray(given).astype(PLACE, order="C").reshape(size, -1)
        if ((places["road"] < 0) | (places["road"] >= len(self._site.gaps))).any():
            raise InputError("a place is on a road that this terminal doesn't have")
        return places
