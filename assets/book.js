// Small changes to Quarto's pages, made once they have loaded.

const site = new URL("..", document.currentScript.src);
const main = document.querySelector("main");
const isServed = location.protocol !== "file:";

if (!isServed) {
  main.insertAdjacentHTML("afterbegin", `<p class="folder-notice" role="note">Search, contents
    and downloads need a web server: run <code>./run serve</code>.</p>`);
}

// The wheel is beside the pages, wherever they turn out to be hosted.
const withThisSite = (text) => text.replace(/(?<=pip install )http\S+\/(?=statlearn-)/, () => site);
if (isServed) {
  for (const code of main.querySelectorAll(".install code")) {
    code.textContent = withThisSite(code.textContent);
  }
  for (const link of main.querySelectorAll(".notebook-link a")) {
    link.onclick = async (event) => {
      event.preventDefault();
      const notebook = withThisSite(await (await fetch(link.href)).text());
      const href = URL.createObjectURL(new Blob([notebook], { type: "application/x-ipynb+json" }));
      const download = link.pathname.split("/").pop();
      Object.assign(document.createElement("a"), { href, download }).click();
    };
  }
}

// Redraw each figure as an <sl-figure>, which follows the theme and fits a phone.
const images = isServed ? [...main.querySelectorAll("img[src$='.svg']")] : [];
const redrawn = images.map(async (image) => {
  const svg = await (await fetch(image.src)).text();
  const figure = document.createElement("sl-figure");
  figure.ariaLabel = image.alt;
  image.replaceWith(figure);
  figure.show(svg);
});

// Unfold what a search found, and go to it once the figures above have their heights.
addEventListener("load", async () => {
  const passage = document.getElementById(decodeURIComponent(location.hash.slice(1))) ?? main;
  const found = passage.querySelector("mark");
  if (!found) return;
  for (const fold of main.querySelectorAll("details")) fold.open ||= fold.contains(found);
  await Promise.allSettled(redrawn);
  found.scrollIntoView({ block: "center", behavior: "instant" });
});

// Rotatable figures redraw when data-scheme changes, after the new theme has loaded.
document.body.addEventListener("transitionend", (event) => {
  if (event.target !== document.body) return;
  document.body.dataset.scheme = getComputedStyle(document.body).colorScheme;
});

// Whatever scrolls sideways must be within reach of the keyboard.
const scrollers = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
  }
});

// On a phone, a table lists each row's values under its name if its columns don't fit, or
// are so cramped that the list is much shorter.
const tableFrames = new ResizeObserver((entries) => requestAnimationFrame(() => {
  for (const { target } of entries) {
    target.classList.remove("stacked");
    if (innerWidth > 575) continue;
    const { scrollWidth, clientWidth, clientHeight } = target;
    target.classList.add("stacked");
    target.classList.toggle("stacked", scrollWidth > clientWidth || target.clientHeight < 0.8 * clientHeight);
  }
}));

function labelCells(table) {
  const headings = [...table.tHead?.rows ?? []].map((row) =>
    [...row.cells].flatMap((cell) => Array(cell.colSpan).fill(cell.textContent.trim())));
  for (const row of table.querySelectorAll("tbody tr")) {
    // Counted from the right, since a name on the left may span several rows.
    [...row.cells].reverse().forEach((cell, i) => {
      cell.dataset.label = headings.map((texts) => texts.at(-1 - i) ?? "").join(" ").trim();
    });
  }
}

for (const table of main.querySelectorAll("table")) {
  const frame = Object.assign(document.createElement("div"), { className: "table-frame" });
  table.replaceWith(frame);
  frame.append(table);
  labelCells(table);
  tableFrames.observe(frame);
}
addEventListener("load", () => {
  const wide = ":is(pre, div.sourceCode, .table-frame, .math.display)";
  main.querySelectorAll(wide).forEach((element) => scrollers.observe(element));
});
