// Sorts and searches every row, but lays out only a page of them, which keeps a huge class quick.
const section = document.getElementById("students");
const [body, search, count, more] = ["tbody", "input", "output", "#more"].map(
  (selector) => section.querySelector(selector));
const headings = [...section.querySelectorAll("thead th")];
const searched = headings.map((th) => th.querySelector("button") && !("numeric" in th.dataset));
const pageSize = Number(section.dataset.pageSize);
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

const rows = [...body.rows].map((element) => {
  const cells = [...element.cells].map((cell) => cell.textContent.trim());
  const words = cells.filter((_, column) => searched[column]);
  return { element, cells, words: words.join(" ").toLowerCase() };
});
let limit = pageSize;

function show() {
  const wanted = search.value.toLowerCase().split(/\s+/);
  const found = rows.filter((row) => wanted.every((word) => row.words.includes(word)));
  const shown = found.slice(0, limit).map((row) => row.element);
  shown.forEach((element) => { element.hidden = false; });
  body.replaceChildren(...shown);
  more.hidden = found.length <= limit;
  count.value = count.dataset.text.replace("{shown}", shown.length).replace("{count}", found.length);
}

function sortBy(column) {
  const heading = headings[column];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const compare = "numeric" in heading.dataset ? (a, b) => a - b : collator.compare;
  headings.forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  rows.sort((first, second) => {
    const [a, b] = [first.cells[column], second.cells[column]];
    // A blank is not a zero: it goes last in either direction.
    return a && b ? sign * compare(a, b) : !a - !b;
  });
  show();
}

headings.forEach((heading, column) =>
  heading.querySelector("button")?.addEventListener("click", () => sortBy(column)));
search.addEventListener("input", () => { limit = pageSize; show(); });
more.addEventListener("click", () => { limit += pageSize; show(); });
show();
