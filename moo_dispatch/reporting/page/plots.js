// The plots of fronts, of training and of a suite's profile. `solvers` are those to show, best first.

// Plotly's own toolbar and legend cover the points, and the keyboard can't reach them.
const CONFIG = { responsive: true, displayModeBar: false, showTips: false };
const SHAPES = [["circle", "●"], ["square", "■"], ["diamond", "◆"], ["triangle-up", "▲"], ["triangle-down", "▼"], ["star", "★"], ["cross", "✚"], ["x", "✖"]];
const shapeOf = (solver) => SHAPES[solver.shape % SHAPES.length];
const numberText = (value, digits) => value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const valueTexts = (values, objectives) => objectives.map(({ label, unit }, at) => `${label.toLowerCase()} ${numberText(values[at], 2)} ${unit}`);

function plot(id, traces, xaxis, yaxis) {
  const axis = (own) => ({ zeroline: false, automargin: true, ...own, title: { text: own.title, standoff: 6 } });
  const layout = {
    margin: { t: 10, r: 10, b: 40, l: 40 },
    showlegend: false,
    hovermode: "closest",
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger has to scroll
    xaxis: axis(xaxis),
    yaxis: axis(yaxis),
  };
  return Plotly.react(id, traces, layout, CONFIG);
}

function trace(solver, front, more) {
  const first = front === solver.fronts[0];
  return { name: solver.markup, showlegend: first, opacity: first ? 1 : 0.3, hoverinfo: "text", line: { color: solver.colour, width: 1.5 }, ...more };
}

// One objective is shown against the solvers' names. `zoom` names the views that share one.
function drawFronts(solvers, objectives, [across, up], chosen, zoom) {
  const positions = (solver, points) => ({ x: points.map(({ values }) => values[across]), y: points.map(({ values }) => values[up] ?? solver.markup) });
  const traces = solvers.flatMap((solver) =>
    solver.fronts.flatMap((front) =>
      [false, true].map((dominated) => {
        const points = front.points.filter((point) => point.dominated === dominated).sort((a, b) => a.values[across] - b.values[across]);
        const hover = (point) => [`${solver.markup}, seed ${front.seed}`, point.weights, ...valueTexts(point.values, objectives), dominated && "dominated"];
        return trace(solver, front, {
          ...positions(solver, points),
          ...(dominated && { showlegend: false }),
          meta: { solver: solver.name, dominated },
          customdata: points.map((point) => front.points.indexOf(point)),
          text: points.map((point) => hover(point).filter(Boolean).join("<br>")),
          mode: objectives.length === 2 && !dominated ? "lines+markers" : "markers",
          marker: { color: solver.colour, size: dominated ? 6 : 8, symbol: shapeOf(solver)[0] + (dominated ? "-open" : "") },
        });
      }),
    ),
  );
  if (solvers.includes(chosen.solver)) {
    const marker = { symbol: "circle-open", size: 20, color: "black", line: { width: 2 } };
    traces.push({ ...positions(chosen.solver, [chosen.point]), mode: "markers", marker, hoverinfo: "skip", showlegend: false });
  }
  const axis = (at) => ({ title: `${objectives[at].label} (${objectives[at].unit})`, uirevision: zoom });
  return plot("fronts", traces, axis(across), up === undefined ? { type: "category", autorange: "reversed" } : axis(up));
}

const hasCurve = (front) => front.curve.length > 1;

function drawCurves(solvers) {
  const axes = [["by-episodes", "Simulated episodes", "log"], ["by-seconds", "Training time (core-seconds)", "linear"]];
  axes.forEach(([id, title, type], column) => {
    const traces = solvers.flatMap((solver) =>
      solver.fronts.filter(hasCurve).flatMap((front) => {
        const hover = ([episodes, seconds, volume], where) =>
          `${solver.markup}, seed ${front.seed}<br>hypervolume ${volume.toFixed(4)} ${where}<br>after ${numberText(episodes, 0)} episodes<br>and ${numberText(seconds, 1)} core-seconds`;
        const through = (stages, where) => ({ x: stages.map((stage) => stage[column]), y: stages.map((stage) => stage[2]), text: stages.map((stage) => hover(stage, where)) });
        const marker = (size) => ({ color: solver.colour, symbol: shapeOf(solver)[0], size });
        return [
          trace(solver, front, { ...through(front.curve, `on ${front.curveInstances} instances`), mode: "lines+markers", marker: marker(4) }),
          trace(solver, front, { ...through([front.result], "on all instances"), mode: "markers", marker: marker(12), showlegend: false }),
        ];
      }),
    );
    plot(id, traces, { title, type }, { title: "Hypervolume" });
  });
}

function drawProfile(solvers) {
  const traces = solvers.map((solver) => ({
    name: solver.markup,
    x: solver.shares,
    y: solver.parts,
    text: solver.shares.map((share, at) => `${solver.markup}<br>a share of ${share.toFixed(3)} or more<br>on ${Math.round(100 * solver.parts[at])}% of its problems`),
    hoverinfo: "text",
    mode: "lines+markers",
    line: { color: solver.colour, width: 1.5, shape: "hv" },
    marker: { symbol: shapeOf(solver)[0], size: 5 },
  }));
  plot("profile", traces, { title: "Share of the best-known hypervolume" }, { title: "Problems that reach it", tickformat: ".0%" });
}

// As it stands, but at one size on any screen, and with a legend.
function plotAsSvg({ data, layout }) {
  return Plotly.toImage({ data, layout: { ...layout, showlegend: true } }, { format: "svg", width: 900, height: 560, imageDataOnly: true });
}
