"""The columns of each kind of table, and the headings that they go by."""

from moo_dispatch.reading.tables import Form

_MOVE = {
    "id": ("task", "task id"),
    "type": ("task type", "move type", "move kind"),
    "crane": ("qc", "quay crane", "crane che name", "crane che"),
    "block": ("yard block", "yard position"),
    "vessel": ("ship", "vessel name", "carrier visit"),
    "vessel_bay": ("ship bay",),
    "block_bay": ("yard bay",),
}

WORK_LIST = Form(
    _MOVE
    | {
        "source": ("origin", "from"),
        "destination": ("to",),
        "source_bay": ("origin bay", "from bay"),
        "destination_bay": ("to bay",),
        "sequence": ("seq", "seq no", "sequence no", "sequence number"),
        "arrival": ("etb", "eta", "arrival time", "arrives"),
        "deadline": ("etd", "departure", "departure time"),
        "berth": (),
        "twin": ("twin lift", "twinlift", "is twin"),
    },
    [("crane", "block", "type"), ("source", "destination")],
)

STOP_TIMES = tuple(
    f"{side}_{event}" for side in ("quay", "yard") for event in ("arrival", "start", "end")
)
# Times that go by a move's course rather than by its stops, and the stage that each marks.
COURSE_TIMES = {
    "dispatched": "dispatched",
    "fetched": "pickup_end",
    "carried": "dropoff_arrival",
    "put": "dropoff_end",
    "completed": "dropoff_end",
}


def _timed(*words: str) -> tuple[str, ...]:
    forms = ("{}", "{} s", "{} time", "time {}", "time of {}")
    return tuple(form.format(word) for word in words for form in forms)


MOVE_LOG = Form(
    _MOVE
    | {
        "truck": ("carry che name", "carry che", "tractor"),
        "containers": (),
        "fetch_che": ("fetch che name",),
        "put_che": ("put che name",),
        "source": ("from position", "from"),
        "destination": ("to position", "to"),
        "dispatched": _timed("dispatched", "dispatch", "carry dispatch"),
        "fetched": _timed("fetch"),
        "carried": _timed("carry complete"),
        "put": _timed("put"),
        "completed": _timed("completed", "complete"),
    }
    | {name: _timed(name) for name in STOP_TIMES},
    [
        (*crane, "truck", time)
        for crane in (["crane"], ["fetch_che", "put_che"])
        for time in ("completed", "put", "quay_end")
    ],
)

PLACES = Form(
    {
        "name": ("place", "id"),
        "kind": ("type",),
        "x": ("x m", "easting"),
        "y": ("y m", "northing"),
        "latitude": ("lat",),
        "longitude": ("lon", "long", "lng"),
        "berth": (),
        "bays": (),
    },
    [("name", "kind", "x", "y"), ("name", "kind", "latitude", "longitude")],
)
