// Replays of episodes. reporting/replay.py says what the tracks mean.

async function unpackReplay(packed) {
  const bytes = Uint8Array.from(atob(packed.rows), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const changes = new Int32Array(await new Response(stream).arrayBuffer());
  const count = changes.length / 4;
  const [time, x, y, value] = [0, 1, 2, 3].map((column) => {
    let total = 0;
    return changes.subarray(column * count, (column + 1) * count).map((change) => (total += change));
  });
  let next = 0;
  const spans = (lengths) => lengths.map((length) => [next, (next += length)]);
  const tracks = { trucks: spans(packed.trucks), cranes: spans(packed.cranes), blocks: spans(packed.blocks) };

  function at(kind, now) {
    return tracks[kind].map(([row, end]) => {
      while (row + 1 < end && time[row + 1] <= now) row++;
      const after = Math.min(row + 1, end - 1);
      const share = after > row ? (now - time[row]) / (time[after] - time[row]) : 0;
      const between = (column) => column[row] + share * (column[after] - column[row]);
      return { x: between(x), y: between(y), value: value[row] };
    });
  }
  return { at, endS: time.reduce((a, b) => Math.max(a, b)) };
}

function mapTraces(replay, now, roads, colours) {
  const [trucks, cranes, blocks] = ["trucks", "cranes", "blocks"].map((kind) => replay.at(kind, now));
  const dots = (name, things, marker, more = {}) => ({
    name: `${name} (${things.length})`,
    // An empty trace would drop out of the legend, which would then jump about.
    x: things.length ? things.map((thing) => thing.x) : [null],
    y: things.length ? things.map((thing) => thing.y) : [null],
    mode: "markers",
    marker,
    hoverinfo: "skip",
    ...more,
  });
  const queued = (things, textposition) => ({
    mode: "markers+text",
    text: things.map(({ value }) => String((value < 0 ? -1 - value : value) || "")),
    textposition,
    textfont: { size: 10 },
  });
  const places = (name, things, marker, position) => dots(name, things, marker, queued(things, position));
  const crane = (color) => ({ symbol: "triangle-up", size: 13, color });
  return [
    {
      x: roads.flatMap((road) => [road[0], road[2], null]),
      y: roads.flatMap((road) => [road[1], road[3], null]),
      mode: "lines",
      line: { color: "#ddd", width: 2 },
      hoverinfo: "skip",
      showlegend: false,
    },
    places("Blocks", blocks, { symbol: "square", size: 11, color: blocks.map(({ value }) => (value ? colours[8] : "#eee")) }, "middle center"),
    places("Cranes working", cranes.filter(({ value }) => value > 0), crane(colours[2]), "bottom center"),
    places("Cranes idle", cranes.filter(({ value }) => value < 0), crane(colours[3]), "bottom center"),
    dots("Cranes finished", cranes.filter(({ value }) => value === 0), crane("#bbb")),
    dots("Trucks empty", trucks.filter(({ value }) => !value), { size: 7, color: "white", line: { color: colours[0], width: 1.5 } }),
    dots("Trucks loaded", trucks.filter(({ value }) => value), { size: 7, color: colours[0] }),
  ];
}
