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
    },
    [("crane", "block", "type"), ("source", "destination")],
)

_NEEDED = ("dispatched", "quay_start", "quay_end", "yard_start", "yard_end")
TIMES = (*_NEEDED, "quay_arrival", "yard_arrival")
MOVE_LOG = Form(
    _MOVE | {"truck": ()} | {name: (f"{name} s", f"{name} time") for name in TIMES},
    [("crane", "block", "truck", *_NEEDED)],
)
