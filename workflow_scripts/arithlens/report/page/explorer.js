const PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#332288", "#DDCC77", "#882255", "#777777"];
const ERROR_COLOURS = { none: "#BBBBBB", leakage: "#0072B2", hallucination: "#D55E00", other: "#009E73", non_digit: "#000000" };
const views = JSON.parse(document.getElementById("views").textContent);
const controls = document.getElementById("controls").elements;

function trace(view, rows, name, marker) {
  const solid = controls.view.value === "3-D";
  const column = (key) => rows.map((row) => view[key][row]);
  const prefix = solid ? "umap3" : "umap";
  const emitted = (row) => (view.emitted[row] < 0 ? "no digit" : view.emitted[row]);
  return {
    type: solid ? "scatter3d" : "scatter",
    mode: "markers",
    name,
    x: column(`${prefix}_x`),
    y: column(`${prefix}_y`),
    z: solid ? column("umap3_z") : undefined,
    marker: { size: solid ? 3 : 6, ...marker },
    hoverinfo: "text",
    text: rows.map((row) =>
      `${view.expression[row]}<br>true digit ${view.digit[row]}, emitted ${emitted(row)}` +
      `<br>carry ${view.carry[row]}, potential ${view.potential[row].toFixed(3)}`),
  };
}

function traces(view) {
  const key = controls.colour.value;
  const rows = [...view.digit.keys()];
  if (key === "potential") {
    const marker = { color: view.potential, colorscale: "Viridis", colorbar: { title: { text: "potential" } } };
    return [trace(view, rows, key, marker)];
  }
  // Right answers come first, so that errors are drawn over them.
  const values = [...new Set(view[key])].sort((a, b) => (key === "error" ? (b === "none") - (a === "none") : a - b));
  return values.map((value) =>
    trace(view, rows.filter((row) => view[key][row] === value), `${key}: ${value}`, {
      color: key === "error" ? ERROR_COLOURS[value] : PALETTE[value],
    }));
}

function draw() {
  const view = views[controls.model.selectedIndex][1][controls.layer.value];
  controls.shown.value = view.name;
  const axis = (number) => ({ showticklabels: false, zeroline: false, title: { text: `UMAP ${number}` } });
  const layout = {
    margin: { l: 40, r: 0, t: 10, b: 40 },
    hovermode: "closest",
    legend: { itemsizing: "constant", y: 0.5 },
    xaxis: axis(1),
    yaxis: axis(2),
    scene: { xaxis: axis(1), yaxis: axis(2), zaxis: axis(3), uirevision: "kept" },
  };
  Plotly.react("plot", traces(view), layout, { displaylogo: false, responsive: true });
}

function showLastLayer() {
  controls.layer.max = views[controls.model.selectedIndex][1].length - 1;
  controls.layer.value = controls.layer.max;
}

controls.model.addEventListener("input", showLastLayer);
document.getElementById("controls").addEventListener("input", draw);
showLastLayer();
draw();
