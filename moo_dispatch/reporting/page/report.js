// The report's controls, and what each of them redraws.

const data = JSON.parse(document.getElementById("data").textContent);
const element = (id) => document.getElementById(id);
const make = (tag, properties, ...children) => {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
};
const VIEWS = [[[0]], [[0, 1]], [[0, 1], [0, 2], [1, 2]]][data.objectives.length - 1];
const kindsIn = (view) => new Set(view.map((at) => data.objectives[at].is_time)).size;
VIEWS.sort((a, b) => kindsIn(b) - kindsIn(a)); // two measures of time mostly agree
const PLAYS_FOR_S = 150; // at most, at the speed that the page opens with

const hiddenSolvers = new Set();
const fleet = () => data.fleets[element("fleet").selectedIndex];
const shownSolvers = () => fleet().solvers.filter(({ name }) => !hiddenSolvers.has(name));
const chosenSolver = () => fleet().solvers[element("solver").selectedIndex];
const chosenFront = () => chosenSolver().fronts[0];
const chosenPoint = () => chosenFront().points[element("preference").value];
const pointText = (values) => valueTexts(values, data.objectives).join(", ");

let replay = null;
let drawScene = null;
let nowS = null;
let watched = null; // the kind and index of what is being described
let frame = null; // the next one, while playing

function showFronts() {
  const chosen = { solver: chosenSolver(), point: chosenPoint() };
  return drawFronts(shownSolvers(), data.objectives, VIEWS[element("view").selectedIndex], chosen, `${fleet().trucks} ${element("view").value}`);
}

function showCurves() {
  const trained = fleet().solvers.flatMap(({ fronts }) => fronts.filter(hasCurve));
  element("anytime").hidden = !trained.length;
  if (!trained.length) return;
  const instances = [...new Set(trained.map((front) => front.curveInstances))].join(" or ");
  element("curve-note").textContent =
    `Curves are scored on the first ${instances} test instances only, so their ends can differ from the table in value and in order. ` +
    "Each large mark is a run's result on all instances, which is what the table averages.";
  drawCurves(shownSolvers());
}

function showScene() {
  const scene = replay.at(nowS);
  const counts = drawScene(scene, watched);
  element("time").value = nowS;
  element("clock").textContent = element("time").ariaValueText = clockText(nowS);
  for (const count of element("tally").querySelectorAll("b")) count.textContent = counts[count.dataset.look];
  element("watched").textContent = watched
    ? describe(watched.kind, scene[watched.kind][watched.index], scene, data.terminal)
    : "Point at a crane, truck, block or vessel to see what it is doing or waiting for.";
}

function showMap() {
  if (!replay) return;
  drawScene = buildMap(element("map"), data.terminal, replay.at(0));
  showScene();
}

function watch(kind, index) {
  watched = index < 0 ? null : { kind, index };
  element("crane").selectedIndex = kind === "cranes" ? index + 1 : 0;
  showScene();
}

function play(on) {
  cancelAnimationFrame(frame);
  frame = null;
  element("play").textContent = on ? "Pause" : "Play";
  if (!on) return;
  if (nowS >= replay.endS) nowS = 0;
  let lastMs = null;
  const advance = (ms) => {
    nowS = Math.min(nowS + (element("speed").value * (ms - (lastMs ?? ms))) / 1000, replay.endS);
    lastMs = ms;
    showScene();
    if (nowS < replay.endS) frame = requestAnimationFrame(advance);
    else play(false);
  };
  frame = requestAnimationFrame(advance);
}

function startReplay(point) {
  if (nowS === null) {
    nowS = 60 * Math.round(replay.endS / 300); // a fifth of the way, when work is in full swing
    const speeds = [...element("speed").options];
    (speeds.find(({ value }) => replay.endS / value <= PLAYS_FOR_S) ?? speeds.at(-1)).selected = true;
    element("crane").append(new Option("Crane…"), ...replay.at(0).cranes.map(({ name }) => new Option(name)));
  }
  nowS = Math.min(nowS, replay.endS);
  if (watched && !replay.at(0)[watched.kind][watched.index]) watched = null; // a smaller fleet
  element("time").max = Math.ceil(replay.endS / 10) * 10;
  element("about").textContent = `This is the first test instance, which ends with ${pointText(point.replay.outcome)}. Numbers count the trucks at each crane and block. The map is not to scale, and on a narrow screen it scrolls sideways.`;
  showMap();
}

async function choosePoint() {
  const [front, point] = [chosenFront(), chosenPoint()];
  const parts = [point.weights, `Seed ${front.seed} averages ${pointText(point.values)}`, point.dominated && "Dominated"];
  element("choice").textContent = element("preference").ariaValueText = `${parts.filter(Boolean).join(". ")}.`;
  showFronts();
  const unpacked = point.replay ? await unpackReplay(point.replay, data.terminal) : null;
  if (point !== chosenPoint()) return; // the slider has moved on
  replay = unpacked;
  element("replay").hidden = !replay;
  element("no-replay").hidden = Boolean(replay);
  if (replay) return startReplay(point);
  play(false);
  const others = front.points.some((each) => each.replay) ? " The slider's ticks mark those that have one." : "";
  element("no-replay").textContent = front.noReplay || `This policy has no replay, to keep the file small.${others}`;
}

function chooseSolver(at) {
  const [slider, { points, opening }] = [element("preference"), chosenFront()];
  slider.max = points.length - 1;
  slider.value = points[at] ? at : opening;
  slider.disabled = points.length === 1;
  element("replayed").replaceChildren(...points.flatMap((point, index) => (point.replay ? [new Option("", index)] : [])));
  choosePoint();
}

function solverBox(solver, hidden, redraws) {
  const onchange = ({ target }) => {
    hidden[target.checked ? "delete" : "add"](solver.name);
    for (const redraw of redraws) redraw();
  };
  const box = make("input", { type: "checkbox", checked: !hidden.has(solver.name), autocomplete: "off", onchange });
  return make("label", {}, box, make("span", { style: `color: ${solver.colour}`, ariaHidden: "true" }, shapeOf(solver)[1]), solver.name);
}

function chooseFleet(solver, at) {
  const { trucks, verdict, cost, solvers } = fleet();
  element("verdict").textContent = verdict;
  element("cost").textContent = cost;
  for (const row of document.querySelectorAll("tr[data-trucks]")) row.hidden = Number(row.dataset.trucks) !== trucks;
  element("shown").replaceChildren(...solvers.map((each) => solverBox(each, hiddenSolvers, [showFronts, showCurves])));
  element("solver").replaceChildren(...solvers.map(({ name }) => new Option(name, name, false, name === solver)));
  showCurves();
  chooseSolver(at);
}

// The address holds the choice, so that Back, a reload or a link returns to it.
function remember() {
  const choice = { trucks: fleet().trucks, solver: chosenSolver().name, policy: element("preference").value };
  history.replaceState(null, "", `#${new URLSearchParams(choice)}`);
}

function recall() {
  const asked = new URLSearchParams(location.hash.slice(1));
  element("fleet").selectedIndex = Math.max(0, data.fleets.findIndex(({ trucks }) => trucks === Number(asked.get("trucks"))));
  chooseFleet(asked.get("solver"), parseInt(asked.get("policy")));
}

function save(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  make("a", { href, download: `${data.name}-${name}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const saveSvg = (name, text) => save(`${fleet().trucks}-trucks-${name}.svg`, "image/svg+xml", text);

element("view").append(...VIEWS.map((view) => new Option(view.map((at) => data.objectives[at].label).join(" and "))));
element("view").closest(".controls").hidden = VIEWS.length === 1;
LOOKS.forEach(({ label, sign, fill, edge }, look) => {
  const count = make("b");
  count.dataset.look = look;
  if (label) element("tally").append(make("li", {}, make("span", { style: `color: ${edge ?? fill}`, ariaHidden: "true" }, `${sign ?? ""} `), count, ` ${label}`));
});
recall();
if (data.profile) {
  const hidden = new Set();
  const showProfile = () => drawProfile(data.profile.filter(({ name }) => !hidden.has(name)));
  element("profiled").append(...data.profile.map((solver) => solverBox(solver, hidden, [showProfile])));
  showProfile();
}

element("view").onchange = showFronts;
element("fleet").onchange = () => chooseFleet(element("solver").value);
element("solver").onchange = () => chooseSolver();
element("preference").oninput = choosePoint;
for (const id of ["fleet", "solver", "preference"]) element(id).addEventListener("change", remember);
element("fronts").on("plotly_click", ({ points: [{ data: clicked, customdata: at }] }) => {
  element("solver").value = clicked.meta.solver;
  chooseSolver(at); // for a further seed, the first one's policy at that place on the slider
  remember();
});
element("unzoom").onclick = () => Plotly.relayout("fronts", { "xaxis.autorange": true, "yaxis.autorange": VIEWS[0].length > 1 || "reversed" });
element("play").onclick = () => play(frame === null);
element("time").oninput = ({ target }) => {
  nowS = Math.min(Number(target.value), replay.endS);
  showScene();
};
element("crane").onchange = ({ target: { selectedIndex } }) => {
  watch("cranes", selectedIndex - 1);
  element("map").querySelectorAll("[data-kind=cranes]")[selectedIndex - 1]?.scrollIntoView({ block: "nearest", inline: "center" });
};
element("map").onpointermove = element("map").onpointerdown = ({ target }) => {
  const thing = target.closest("[data-kind]")?.dataset;
  if (thing) watch(thing.kind, Number(thing.index));
};
addEventListener("resize", showMap);
addEventListener("hashchange", recall);
// A hidden page gets no frames, and would leap ahead on its return.
document.addEventListener("visibilitychange", () => play(false));

element("map-svg").onclick = () => saveSvg(`${chosenSolver().name}-map-at-${Math.round(nowS)}-s`, new XMLSerializer().serializeToString(element("map")));
for (const button of document.querySelectorAll("[data-svg]")) {
  button.onclick = async () => saveSvg(button.dataset.svg, await plotAsSvg(element(button.dataset.svg)));
}
for (const button of document.querySelectorAll("[data-csv]")) {
  // Excel takes a file for UTF-8 only if it starts with a byte order mark.
  button.onclick = () => save(`${button.dataset.csv}.csv`, "text/csv", `\ufeff${data.csv[button.dataset.csv]}`);
}
