// Replays of episodes, and the words for what happens in them. reporting/replay.py defines the tracks.

const COLUMNS = 7;

async function unpackReplay(packed, terminal) {
  const bytes = Uint8Array.from(atob(packed.rows), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const changes = new Int32Array(await new Response(stream).arrayBuffer());
  const count = changes.length / COLUMNS;
  const [time, x, y, status, doing, subject, queue] = Array.from({ length: COLUMNS }, (_, column) => {
    let total = 0;
    return changes.subarray(column * count, (column + 1) * count).map((change) => (total += change));
  });
  let next = 0;
  const spans = (kind) => packed.lengths[kind].map((length) => [next, (next += length)]);
  const tracks = { trucks: spans("trucks"), cranes: spans("cranes"), blocks: spans("blocks") };
  const names = {
    trucks: tracks.trucks.map((_, index) => `Truck ${index + 1}`),
    cranes: packed.cranes.map((index) => terminal.cranes[index]),
    blocks: terminal.blocks,
  };

  function things(kind, now) {
    return tracks[kind].map(([row, end], index) => {
      for (let high = end; high - row > 1; ) {
        const middle = (row + high) >> 1;
        if (time[middle] <= now) row = middle;
        else high = middle;
      }
      const after = Math.min(row + 1, end - 1);
      const share = after > row ? (now - time[row]) / (time[after] - time[row]) : 0;
      const between = (column) => column[row] + share * (column[after] - column[row]);
      return {
        name: names[kind][index],
        x: between(x),
        y: between(y),
        status: status[row],
        doing: terminal.doing[kind]?.[doing[row]],
        subject: subject[row],
        queue: queue[row],
      };
    });
  }
  const vessels = (now) =>
    packed.vessels.map((vessel) => ({
      ...vessel,
      name: terminal.vessels[vessel.index],
      doing: now < vessel.arrivalS ? "DUE" : now < vessel.berthedS ? "WAITING" : now < vessel.finishS ? "BERTHED" : "GONE",
    }));
  return {
    at: (now) => ({ trucks: things("trucks", now), cranes: things("cranes", now), blocks: things("blocks", now), vessels: vessels(now) }),
    endS: time.reduce((a, b) => Math.max(a, b)),
  };
}

function clockText(seconds) {
  const two = (value) => String(Math.floor(value) % 60).padStart(2, "0");
  return `${Math.floor(seconds / 3600)}:${two(seconds / 60)}:${two(seconds)}`;
}

const trucksText = (count) => `${count} truck${count === 1 ? "" : "s"}`;

function truckText(truck, terminal) {
  const [crane, block] = [terminal.cranes[truck.subject], `block ${terminal.blocks[truck.subject]}`];
  const driving = `is driving ${truck.status ? "loaded" : "empty"} to`;
  return {
    TO_QUAY: `${driving} ${crane}`,
    QUEUED_AT_QUAY: `is queueing at ${crane}`,
    SERVED_AT_QUAY: `is being served by ${crane}`,
    TO_YARD: `${driving} ${block}`,
    QUEUED_IN_YARD: `is queueing at ${block}`,
    SERVED_IN_YARD: `is being served at ${block}`,
    WAITING: "is free: no crane has a task open",
    ON_BREAK: "is on a break",
    OFF_DUTY: "is off duty",
  }[truck.doing];
}

function craneText(crane, scene, terminal) {
  const truck = scene.trucks[crane.subject];
  if (crane.doing === "IDLE") {
    if (!truck) return "is idle: no truck has been sent for its next task yet";
    const order = crane.queue ? `. It keeps to its list's order, so ${crane.queue > 1 ? `the ${crane.queue} trucks` : "the truck"} here must wait` : "";
    return `is idle: it waits for ${truck.name.toLowerCase()}, which ${truckText(truck, terminal)}${order}`;
  }
  const doing = {
    FINISHED: "has finished its list",
    BROKEN_DOWN: "has broken down",
    WORKING: `is serving ${truck?.name.toLowerCase()}`,
    TRAVELLING: "is travelling to its next vessel",
    HATCH_COVER: "has stopped for a hatch cover",
    NO_VESSEL: "has no vessel to work",
    SETTING_UP: "waits while its vessel is made ready",
    ON_BREAK: "is on a break",
  }[crane.doing];
  return doing + (crane.queue ? `, with ${trucksText(crane.queue)} here` : "");
}

function describe(kind, thing, scene, terminal) {
  if (kind === "cranes") return `${thing.name} ${craneText(thing, scene, terminal)}.`;
  if (kind === "trucks") return `${thing.name} ${truckText(thing, terminal)}.`;
  if (kind === "blocks") return `Block ${thing.name} has ${trucksText(thing.queue)} of this fleet at it.`;
  const [arrives, berths, leaves] = [thing.arrivalS, thing.berthedS, thing.finishS].map(clockText);
  return `Vessel ${thing.name} arrives at ${arrives}, berths at ${berths} and leaves at ${leaves}.`;
}
