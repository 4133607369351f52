const PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#7B6FD0", "#DDCC77", "#B0407A", "#888888"];
const ERROR_COLOURS = { none: "#AAAAAA", leakage: "#0072B2", hallucination: "#D55E00", other: "#009E73", non_digit: "#CC79A7" };
let views;
const form = document.getElementById("controls");
const controls = form.elements;
const narrow = matchMedia("(max-width: 700px)");

function markedSum(expression, position) {
  const terms = expression.replaceAll(" ", "").match(/[+-]?\d+/g);
  const sum = String(terms.reduce((total, term) => total + BigInt(term), 0n));
  return `${sum.slice(0, position)}<b>[${sum[position]}]</b>${sum.slice(position + 1)}`;
}

// Rounded down, since the carry beside it is its floor.
function shownPotential(potential, carry) {
  return Math.min(Math.floor(potential * 1000 + 1e-6) / 1000, carry + 0.999).toFixed(3);
}

function pointLabel(view, row) {
  const emitted = view.emitted[row] < 0 ? "no digit" : view.emitted[row];
  return [
    view.expression[row],
    `= ${markedSum(view.expression[row], view.position[row])}`,
    `true digit ${view.digit[row]}, written ${emitted}`,
    `carry ${view.carry[row]}, potential ${shownPotential(view.potential[row], view.carry[row])}`,
  ].join("<br>");
}

function trace(view, rows, name, marker) {
  const solid = controls.view.value === "3-D";
  const column = (key) => rows.map((row) => view[key][row]);
  const prefix = solid ? "umap3" : "umap";
  return {
    type: solid ? "scatter3d" : "scatter",
    mode: "markers",
    name,
    uid: name.replace(/\W/g, "_"),
    x: column(`${prefix}_x`),
    y: column(`${prefix}_y`),
    z: solid ? column("umap3_z") : undefined,
    marker: { size: solid ? 3 : 6, ...marker },
    hoverinfo: "text",
    text: rows.map((row) => pointLabel(view, row)),
  };
}

function traces(view) {
  const key = controls.colour.value;
  const rows = [...view.digit.keys()];
  if (key === "potential") {
    const colorbar = { title: { text: "potential" }, thickness: 12, ...(narrow.matches && { orientation: "h", y: -0.25 }) };
    return [trace(view, rows, key, { color: view.potential, colorscale: "Viridis", colorbar })];
  }
  // Right answers come first, so that errors are drawn over them.
  const values = [...new Set(view[key])].sort((a, b) => (key === "error" ? (b === "none") - (a === "none") : a - b));
  return values.map((value) =>
    trace(view, rows.filter((row) => view[key][row] === value), `${key}: ${value < 0 ? "none" : value}`, {
      color: key === "error" ? ERROR_COLOURS[value] : value < 0 ? ERROR_COLOURS.none : PALETTE[value],
    }));
}

function draw(changed) {
  const layers = views[controls.model.selectedIndex];
  controls.layer.max = layers.length - 1;
  if (changed === controls.model) controls.layer.value = controls.layer.max;
  controls.layer.closest("label").hidden = layers.length < 2;
  const view = layers[controls.layer.value];
  const count = view.digit.length;
  controls.shown.value = view.name + (count < view.total ? `, the first ${count} of ${view.total} points` : "");

  const { color, borderColor } = getComputedStyle(document.getElementById("plot"));
  const axis = (number) => ({ showticklabels: false, zeroline: false, gridcolor: borderColor, title: { text: `UMAP ${number}` } });
  const distance = narrow.matches ? 2.2 : 1.4;
  const layout = {
    // A zoom is kept while the points lie in the same space, and a hidden class while it is listed.
    uirevision: `${controls.model.value} ${view.name === "final state"}`,
    legend: { uirevision: controls.colour.value, itemsizing: "constant", ...(narrow.matches ? { orientation: "h" } : { y: 0.5 }) },
    margin: { l: 30, r: 0, t: 30, b: 30 },
    hovermode: "closest",
    font: { color },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    xaxis: axis(1),
    yaxis: axis(2),
    scene: { xaxis: axis(1), yaxis: axis(2), zaxis: axis(3), aspectmode: "cube", camera: { eye: { x: distance, y: distance, z: distance / 2 } } },
  };
  const options = { displaylogo: false, responsive: true, showSendToCloud: false, modeBarButtonsToRemove: ["select2d", "lasso2d"] };
  Plotly.react("plot", traces(view), layout, options).then((plot) => Plotly.Fx.unhover(plot));
}

whenNear([form], async () => {
  const [library, points] = await Promise.all(["plotly.js", "views.json"].map(async (name) => (await embedded(name)).text()));
  document.head.append(Object.assign(document.createElement("script"), { textContent: library }));
  views = JSON.parse(points);
  remember(form, draw);
  for (const query of [narrow, matchMedia("(prefers-color-scheme: dark)")]) query.addEventListener("change", () => draw());
});
