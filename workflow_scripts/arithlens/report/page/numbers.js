// Each figure's CSV is stored gzipped, and unpacked when its "Numbers" is first opened.
const SHOWN_ROWS = 200;

function cells(line) {
  const fields = [...`${line},`.matchAll(/("(?:[^"]|"")*"|[^,]*),/g)];
  return fields.map(([, field]) => field.replace(/^"|"$/g, "").replaceAll('""', '"'));
}

async function showNumbers(details) {
  const bytes = Uint8Array.from(atob(details.dataset.csv), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const text = await new Response(stream).text();
  const lines = text.trimEnd().split("\n");

  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = details.dataset.file;
  link.textContent = `Save ${details.dataset.file} (${lines.length - 1} rows)`;

  const table = document.createElement("table");
  lines.slice(0, SHOWN_ROWS + 1).forEach((line, index) => {
    const row = table.insertRow();
    for (const cell of cells(line)) {
      row.appendChild(document.createElement(index ? "td" : "th")).textContent = cell;
    }
  });
  const frame = Object.assign(document.createElement("div"), { className: "scroll" });
  frame.append(table);
  details.append(link, frame);
}

for (const details of document.querySelectorAll("details.numbers")) {
  details.addEventListener("toggle", () => showNumbers(details), { once: true });
}
