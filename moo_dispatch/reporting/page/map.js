// The terminal's map. Its scale is set once, and each frame only moves and colours what is there.

const [BLUE, GREEN, ORANGE, GREY, YELLOW, HULL] = ["#0173b2", "#027a59", "#c24e00", "#777", "#ece133", "#c9dcea"];
const isFree = ({ doing }) => doing === "WAITING" || doing === "ON_BREAK";
const isOut = ({ doing }) => doing === "OFF_DUTY";
// Each thing has the first look of its kind that fits it. Those that aren't drawn have no fill.
const LOOKS = [
  { kind: "cranes", label: "cranes working", sign: "■", fill: GREEN, fits: ({ status }) => status > 0 },
  { kind: "cranes", label: "cranes idle", sign: "▲", fill: ORANGE, fits: ({ status }) => status < 0 },
  { kind: "cranes", label: "done or no vessel", sign: "□", fill: "white", edge: GREY, fits: ({ doing }) => doing === "NO_VESSEL" || doing === "FINISHED" },
  { kind: "cranes", label: "cranes stopped", sign: "■", fill: GREY, fits: () => true },
  { kind: "trucks", label: "trucks off duty", fits: isOut },
  { kind: "trucks", label: "free or resting", sign: "●", fill: GREY, fits: isFree },
  { kind: "trucks", label: "trucks loaded", sign: "●", fill: BLUE, fits: ({ status }) => status },
  { kind: "trucks", label: "trucks empty", sign: "○", fill: "white", edge: BLUE, fits: () => true },
  { kind: "blocks", label: "blocks with trucks", sign: "■", fill: YELLOW, fits: ({ queue }) => queue },
  { kind: "blocks", fill: "rgba(0,0,0,0.07)", edge: "none", fits: () => true }, // hides no neighbour's number
  { kind: "vessels", label: "vessels at berth", sign: "▬", fill: HULL, fits: ({ doing }) => doing === "BERTHED" },
  { kind: "vessels", label: "waiting for a berth", fits: ({ doing }) => doing === "WAITING" },
  { kind: "vessels", fits: () => true },
];
const CRANE_PX = 28; // of width for each, or the map scrolls
const [MARGIN_PX, QUAY_MARGIN_PX] = [24, 50]; // the wider is for cranes, vessels and their names
const MAX_STRETCH = 3;

function set(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (node.getAttribute(name) !== String(value)) node.setAttribute(name, value);
  }
  return node;
}

function add(parent, tag, attributes = {}, text = "") {
  const node = set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  node.textContent = text;
  return parent.appendChild(node);
}

// Terminals are long and thin, so the shorter side is stretched, up to a limit.
function fit(roads, { cranes, vessels }, roomWidth, roomHeight) {
  const margin = (axis, sign) => (vessels.some(({ out }) => sign * out[axis] > 0.3) ? QUAY_MARGIN_PX : MARGIN_PX);
  const [west, east, south, north] = [margin(0, -1), margin(0, 1), margin(1, -1), margin(1, 1)];
  const [[left, across], [bottom, up]] = [0, 1].map((axis) => {
    const values = [...roads, ...vessels.map(({ ends }) => ends.flat())].flatMap((road) => [road[axis], road[axis + 2]]);
    const low = values.reduce((a, b) => Math.min(a, b));
    return [low, values.reduce((a, b) => Math.max(a, b)) - low || 1];
  });
  const width = Math.max(roomWidth, cranes.length * CRANE_PX);
  const [mostX, mostY] = [(width - west - east) / across, (roomHeight - south - north) / up];
  const [perX, perY] = [Math.min(mostX, MAX_STRETCH * mostY), Math.min(mostY, MAX_STRETCH * mostX)];
  const height = Math.ceil(up * perY + south + north);
  const place = (x, y) => [west + (x - left) * perX, height - south - (y - bottom) * perY];
  return { width, height, place };
}

// Gives the function that draws a scene of this replay, with one thing in it marked.
function buildMap(svg, terminal, first) {
  const { width, height, place } = fit(terminal.roads, first, svg.parentElement.clientWidth, Math.min(Math.max(innerHeight * 0.5, 300), 600));
  const onRoad = (x, y) => place(x, y).map((pixels) => pixels.toFixed(1));
  // Cranes and vessels stand a set number of pixels off the quay, whatever the scale.
  const offQuay = (x, y, [outX, outY], pixels) => place(x, y).map((at, axis) => (at + pixels * [outX, -outY][axis]).toFixed(1));
  svg.replaceChildren();
  set(svg, { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": "sans-serif", "font-size": 10, "text-anchor": "middle" });
  add(svg, "rect", { width, height, fill: "white" });
  add(svg, "path", { d: terminal.roads.map(([a, b, c, d]) => `M${onRoad(a, b)}L${onRoad(c, d)}`).join(""), stroke: "#ddd", "stroke-width": 2 });
  const [depotX, depotY] = place(...terminal.depot);
  add(svg, "text", { x: depotX, y: depotY - 7, fill: "#555" }, "Depot");

  const nodes = {};
  const shapes = {
    vessels(group, { name, ends, out }) {
      const [[x1, y1], [x2, y2]] = ends.map((end) => offQuay(...end, out, 37));
      add(group, "line", { x1, y1, x2, y2, stroke: HULL, "stroke-width": 17, "stroke-linecap": "round" });
      const [x, y] = [(+x1 + +x2) / 2, (+y1 + +y2) / 2];
      add(group, "text", { x, y: y + 4, fill: "#222", stroke: "none", "font-size": 11 }, name);
    },
    blocks(group) {
      add(group, "rect", { x: -8, y: -5.5, width: 16, height: 11 });
      add(group, "text", { y: 3.5, fill: "#222", stroke: "none" });
    },
    trucks: (group) => add(group, "circle", { r: 3.5, "stroke-width": 1.5 }),
    cranes(group, { name }) {
      add(group, "path");
      add(group, "text", { y: 4.5, fill: "white", stroke: "none", "font-weight": "bold" });
      add(group, "text", { y: 17, fill: "#222", stroke: "none", "font-size": 8 }, name.length > 6 ? `…${name.slice(-4)}` : name);
    },
  };
  for (const [kind, shape] of Object.entries(shapes)) {
    nodes[kind] = first[kind].map((thing, index) => {
      const group = add(svg, "g", { "data-kind": kind, "data-index": index });
      shape(group, thing);
      return group;
    });
  }
  const mark = add(svg, "g", { fill: "none", stroke: "#222", "pointer-events": "none" });
  const [ring, link] = [add(mark, "circle", { r: 12 }), add(mark, "path", { "stroke-dasharray": "4 3" })];

  // The water lies the same way from a crane as from the vessel nearest to it.
  const outward = ({ x, y }) => {
    const away = ({ ends }) => Math.min(...ends.map(([a, b]) => Math.hypot(a - x, b - y)));
    return first.vessels.reduce((a, b) => (away(b) < away(a) ? b : a)).out;
  };
  const outs = first.cranes.map(outward);
  const where = (kind, { x, y }, index) => (kind === "cranes" ? offQuay(x, y, outs[index], 5) : onRoad(x, y));

  return function draw(scene, watched) {
    const counts = LOOKS.map(() => 0);
    for (const [kind, groups] of Object.entries(nodes)) {
      scene[kind].forEach((thing, index) => {
        const look = LOOKS.findIndex((each) => each.kind === kind && each.fits(thing));
        const { fill, edge } = LOOKS[look];
        const group = set(groups[index], { display: fill ? "inline" : "none", fill: fill ?? "none", stroke: edge ?? fill ?? "none" });
        counts[look]++;
        if (kind !== "vessels") set(group, { transform: `translate(${where(kind, thing, index)})` });
        if (kind === "cranes") set(group.children[0], { d: thing.status < 0 ? "M0,-11L10,7H-10Z" : "M-7,-7H7V7H-7Z" });
        if (kind === "cranes" || kind === "blocks") {
          const [label, queue] = [group.children[1], String(thing.queue || "")];
          if (label.textContent !== queue) label.textContent = queue;
        }
      });
    }
    const thing = watched && watched.kind !== "vessels" ? scene[watched.kind][watched.index] : null;
    set(mark, { display: thing ? "inline" : "none" });
    if (thing) {
      const [cx, cy] = where(watched.kind, thing, watched.index);
      const awaited = thing.doing === "IDLE" && scene.trucks[thing.subject];
      set(ring, { cx, cy });
      set(link, { d: awaited ? `M${cx},${cy}L${onRoad(awaited.x, awaited.y)}` : "M0,0" });
    }
    return counts;
  };
}
