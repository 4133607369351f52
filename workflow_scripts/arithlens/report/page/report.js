// A form's state is kept in the address, so that it can be sent and survives the browser's Back.
function remember(form, show) {
  const fields = [...form.elements].filter((field) => field.matches("select, input"));
  const usual = new Map(fields.map((field) => [field, field.value]));
  function restore() {
    const query = new URLSearchParams(location.search);
    for (const field of fields) {
      if (field.type === "range") field.max = usual.get(field);
      field.value = query.get(field.name) ?? usual.get(field);
      if (field.selectedIndex < 0) field.value = usual.get(field);
    }
    show();
  }
  form.addEventListener("input", (event) => {
    show(event.target);
    const address = new URL(location);
    for (const field of fields) {
      const isUsual = field.value === (field.type === "range" ? field.max : usual.get(field));
      isUsual ? address.searchParams.delete(field.name) : address.searchParams.set(field.name, field.value);
    }
    history.replaceState(null, "", address);
  });
  addEventListener("popstate", restore);
  restore();
}

const filters = document.getElementById("filters");

function filterClaims() {
  const { verdict, paper, in: model, count } = filters.elements;
  const fits = (select, value) => !select.value || select.value === value;
  const claims = [...document.querySelectorAll(".claim")];
  for (const claim of claims) {
    const results = [...claim.querySelectorAll(".result")];
    for (const result of results) {
      result.hidden = !fits(verdict, result.dataset.verdict) || !fits(model, result.dataset.model);
    }
    claim.hidden = !fits(paper, claim.dataset.paper) || results.every((result) => result.hidden);
  }
  for (const group of document.querySelectorAll(".paper, .untested")) {
    group.hidden = !group.querySelector(".claim:not([hidden])");
  }
  count.value = `${claims.filter((claim) => !claim.hidden).length} of ${claims.length} claims`;
}

// An address may name something that is folded away, or that the filters hide.
function reveal() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!target) return;
  if (target.closest("[hidden]")) {
    filters.reset();
    filters.dispatchEvent(new Event("input"));
  }
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target.scrollIntoView();
}

function offer(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
}

const downloads = JSON.parse(document.getElementById("downloads").textContent);

async function saveFile(name) {
  const bytes = Uint8Array.from(atob(downloads[name]), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  offer(await new Response(stream).blob(), name.split("/").pop());
}

// The page holds WebP, which few editors take.
async function savePicture(image, name) {
  const stored = await (await fetch(image.src)).blob();
  if (name.endsWith(".gif")) return offer(stored, name);
  const bitmap = await createImageBitmap(stored);
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  offer(await canvas.convertToBlob(), name);
}

document.addEventListener("click", ({ target }) => {
  const panel = target.closest(".panel");
  if (target.dataset.save) saveFile(target.dataset.save);
  else if (target.dataset.picture) savePicture(panel.querySelector("img"), target.dataset.picture);
  else if ("enlarge" in target.dataset) target.ariaPressed = panel.classList.toggle("enlarged");
  else if (target.closest("a")?.hash === location.hash) reveal();
});

remember(filters, filterClaims);
addEventListener("hashchange", reveal);
reveal();
