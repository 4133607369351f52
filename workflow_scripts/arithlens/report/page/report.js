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
    const hidden = results.filter((result) => result.hidden).length;
    const notice = claim.querySelector(".filtered");
    notice.hidden = !hidden;
    notice.firstChild.textContent = `The filters hide ${hidden} of its ${results.length} models.`;
  }
  for (const group of document.querySelectorAll(".paper, .untested")) {
    group.hidden = !group.querySelector(".claim:not([hidden])");
  }
  count.value = `${claims.filter((claim) => !claim.hidden).length} of ${claims.length} claims`;
}

function clearFilters() {
  filters.reset();
  filters.dispatchEvent(new Event("input"));
}

// An address may name something that is folded away, or that the filters hide.
function reveal() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!target) return;
  if (target.closest("[hidden]")) clearFilters();
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target.scrollIntoView();
}

function showFrame(slider) {
  const image = slider.closest(".panel").querySelector("img");
  image.dataset.file = `${slider.dataset.frames}/${slider.value}.webp`;
  showPicture(image);
}

const FRAME_MILLISECONDS = 500;
const playing = new Map();

function play(button, starts) {
  clearInterval(playing.get(button));
  button.ariaPressed = starts;
  if (!starts) return;
  const slider = button.parentElement.querySelector("[data-frames]");
  playing.set(button, setInterval(() => {
    slider.value = (slider.valueAsNumber + 1) % (Number(slider.max) + 1);
    showFrame(slider);
  }, FRAME_MILLISECONDS));
}

document.addEventListener("input", ({ target }) => {
  if (!target.dataset.frames) return;
  play(target.closest(".tools").querySelector("[data-play]"), false);
  showFrame(target);
});

document.addEventListener("click", ({ target }) => {
  if (target.dataset.save) saveFile(target.dataset.save);
  else if ("play" in target.dataset) play(target, target.ariaPressed === "false");
  else if ("enlarge" in target.dataset) target.ariaPressed = target.closest(".panel").classList.toggle("enlarged");
  else if ("unfilter" in target.dataset) {
    clearFilters();
    target.closest(".claim").scrollIntoView();
  } else if (target.closest("a")?.hash === location.hash) reveal();
});

remember(filters, filterClaims);
addEventListener("hashchange", reveal);
reveal();
