// The page ends with its files. They are read once all have arrived, and decoded when asked for.
const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
const IMAGE = /\.(png|gif|webp)$/;

async function embedded(name) {
  await parsed;
  const text = atob(document.getElementById(`file:${name}`).textContent);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const kind = name.match(IMAGE)?.[1];
  if (kind) return new Blob([bytes], { type: `image/${kind}` });
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).blob();
}

const addresses = new Map();

function addressOf(name) {
  if (!addresses.has(name)) addresses.set(name, embedded(name).then(URL.createObjectURL));
  return addresses.get(name);
}

async function saveFile(name) {
  Object.assign(document.createElement("a"), { href: await addressOf(name), download: name.split("/").pop() }).click();
}

async function showPicture(image) {
  const name = image.dataset.file;
  const address = await addressOf(name);
  if (image.dataset.file === name) image.src = address;
}

function whenNear(elements, load) {
  const observer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      load(target);
    }
  }, { rootMargin: "600px" });
  for (const element of elements) observer.observe(element);
}

whenNear(document.querySelectorAll("img[data-file]"), showPicture);
