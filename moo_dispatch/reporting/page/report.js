// The report's plots and controls.

const data = JSON.parse(document.getElementById("data").textContent);
const element = (id) => document.getElementById(id);
const CONFIG = { responsive: true, displaylogo: false, modeBarButtonsToRemove: ["sendChartToCloud"] };
const SECONDS_PER_FRAME = 4;
const layout = (x, y, more) => ({
  height: 430,
  margin: { t: 25, r: 10, b: 50, l: 65 },
  ...more,
  xaxis: { title: { text: x }, zeroline: false, ...more.xaxis },
  yaxis: { title: { text: y }, zeroline: false, ...more.yaxis },
});
const fleetFronts = () => data.fronts.filter((front) => front.trucks === Number(element("fleet").value));
const firstFronts = () => fleetFronts().filter((front) => front.first);
const chosenFront = () => firstFronts()[element("solver").selectedIndex];
const chosenPoint = () => chosenFront().points[element("preference").value];
const pointText = (values) =>
  data.objectives.map(({ label, unit }, at) => `${label.toLowerCase()} ${values[at].toFixed(2)} ${unit}`).join(", ");
// Each pair of objectives is a view. One objective is shown against the solvers' names.
const VIEWS = [[[0]], [[0, 1]], [[0, 1], [0, 2], [1, 2]]][data.objectives.length - 1];
const heading = (at) => (at === undefined ? "" : `${data.objectives[at].label} (${data.objectives[at].unit})`);
let replay = null;
let playing = false;

function drawFronts() {
  const [across, up] = VIEWS[element("view").selectedIndex];
  const traces = fleetFronts().map((front) => ({
    name: front.markup,
    legendgroup: front.markup,
    showlegend: front.first,
    x: front.points.map((point) => point.values[across]),
    y: front.points.map((point) => point.values[up] ?? front.markup),
    text: front.points.map((point) => `seed ${front.seed}, ${point.weight}${pointText(point.values)}`),
    hoverinfo: "text+name",
    hoverlabel: { namelength: -1 },
    mode: data.objectives.length === 2 ? "lines+markers" : "markers",
    marker: { color: front.colour },
    line: { color: front.colour, width: 1.5 },
    opacity: front.first ? 1 : 0.3,
  }));
  const { values } = chosenPoint();
  const ring = { symbol: "circle-open", size: 20, color: "black", line: { width: 2 } };
  traces.push({ name: "chosen", x: [values[across]], y: [values[up] ?? chosenFront().markup], mode: "markers", marker: ring, hoverinfo: "skip", showlegend: false });
  const more = { uirevision: element("fleet").value + element("view").value, yaxis: { automargin: true } };
  return Plotly.react("fronts", traces, layout(heading(across), heading(up), more), CONFIG);
}

function drawCurves() {
  const trained = fleetFronts().filter((front) => front.curve.length > 1);
  element("anytime").hidden = !trained.length;
  if (!trained.length) return;
  const axes = [["by-episodes", "Simulated episodes", "log"], ["by-seconds", "Training time (core-seconds)", "linear"]];
  axes.forEach(([id, title, type], column) => {
    const traces = trained.map((front) => ({
      name: front.markup,
      legendgroup: front.markup,
      showlegend: front.first,
      x: front.curve.map((stage) => stage[column]),
      y: front.curve.map((stage) => stage[2]),
      line: { color: front.colour, width: 1.5 },
      opacity: front.first ? 1 : 0.3,
    }));
    const more = { xaxis: { type }, showlegend: true, legend: { orientation: "h", y: -0.2 } };
    Plotly.react(id, traces, layout(title, "Hypervolume (fixed box)", more), CONFIG);
  });
}

function drawMap() {
  const now = Number(element("time").value);
  element("clock").textContent = replay ? `${(now / 60).toFixed(1)} min` : "";
  if (!replay) return Promise.resolve();
  const more = { uirevision: "map", legend: { orientation: "h", y: 1.1 }, xaxis: { showgrid: false }, yaxis: { showgrid: false } };
  return Plotly.react("map", mapTraces(replay, now, data.roads, data.colours), layout("Along the quay (m)", "Inland (m)", more), CONFIG);
}

async function play(on) {
  playing = on;
  element("play").textContent = on ? "Pause" : "Play";
  const time = element("time");
  if (on && time.value === time.max) time.value = 0;
  while (playing && replay && time.value !== time.max) {
    time.value = Number(time.value) + SECONDS_PER_FRAME;
    await drawMap();
    await new Promise(requestAnimationFrame);
  }
  if (playing) play(false);
}

async function choosePoint() {
  const point = chosenPoint();
  element("choice").textContent = point.weight + pointText(point.values);
  drawFronts();
  const unpacked = point.replay ? await unpackReplay(point.replay) : null;
  if (point !== chosenPoint()) return; // the slider has moved on
  replay = unpacked;
  element("map").hidden = element("play").disabled = element("time").disabled = !replay;
  if (replay) {
    element("time").max = replay.endS;
    element("about").textContent = `The first test instance: ${pointText(point.replay.outcome)}. Numbers count the trucks at each crane and block.`;
  } else {
    element("about").textContent = chosenFront().saved
      ? data.roads.length
        ? "This front has no replays, to keep the file small."
        : "The scenario file gives no positions for its junctions, so there is no map."
      : "This front has no replays: its policies are Python code, which a report never runs.";
  }
  drawMap();
}

function chooseSolver() {
  const slider = element("preference");
  const share = Number(slider.max) ? slider.value / slider.max : 0.5;
  slider.max = chosenFront().points.length - 1;
  slider.value = Math.round(share * slider.max);
  choosePoint();
}

function chooseFleet() {
  const before = element("solver").value;
  element("solver").replaceChildren(...firstFronts().map(({ name }) => new Option(name, name, false, name === before)));
  drawCurves();
  chooseSolver();
}

const fleets = [...new Set(data.fronts.map((front) => front.trucks))].sort((a, b) => b - a);
element("fleet").replaceChildren(...fleets.map((trucks) => new Option(trucks)));
element("view").replaceChildren(...VIEWS.map((view) => new Option(view.map((at) => data.objectives[at].label).join(" and "))));
element("view").parentElement.style.display = VIEWS.length > 1 ? "" : "none";
element("view").onchange = drawFronts;
element("fleet").onchange = chooseFleet;
element("solver").onchange = chooseSolver;
element("preference").oninput = choosePoint;
element("time").oninput = drawMap;
element("play").onclick = () => play(!playing);
chooseFleet();
element("fronts").on("plotly_click", ({ points: [clicked] }) => {
  const index = firstFronts().indexOf(fleetFronts()[clicked.curveNumber]);
  if (index < 0) return;
  element("solver").selectedIndex = index;
  element("preference").max = chosenFront().points.length - 1;
  element("preference").value = clicked.pointNumber;
  choosePoint();
});
