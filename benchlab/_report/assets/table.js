const PAGE = 25;
const table = document.getElementById("table");
const search = document.getElementById("search");
const previous = document.getElementById("previous");
const next = document.getElementById("next");
const collator = new Intl.Collator("en", { numeric: true });

const order = (data.columns[0]?.cells ?? []).map((_, row) => row);
let matching = order;
let start = 0;

function cellText(column, row) {
  const cell = column.cells[row];
  if (column.texts) return column.texts[cell] ?? "";
  if (cell === null) return "";
  const isTiny = cell !== 0 && Math.abs(cell) < 1e-3;
  return isTiny ? cell.toExponential() : cell.toLocaleString("en", { maximumSignificantDigits: 12 });
}

function showPage(first) {
  start = first;
  const rows = matching.slice(start, start + PAGE);
  table.tBodies[0].replaceChildren();
  for (const row of rows) {
    const line = element("tr", table.tBodies[0]);
    for (const column of data.columns) {
      const text = cellText(column, row);
      const style = { Status: `status-${text}`, Source: "path", Case: "case" }[column.title] ?? "";
      const cell = element("td", line, "", column.texts ? style : "number");
      const holder = element("bdi", cell);
      holder.title = text;
      // A long key breaks between its arguments, not within a number.
      const pieces = style === "case" ? text.split(/(?<=[,/])/) : [text];
      holder.append(...pieces.flatMap((piece) => [document.createElement("wbr"), piece]).slice(1));
    }
  }
  const total = matching.length.toLocaleString("en");
  document.getElementById("count").textContent = rows.length
    ? `${start + 1} to ${start + rows.length} of ${total}`
    : "No row matches";
  previous.disabled = start === 0;
  next.disabled = start + PAGE >= matching.length;
}

// A row matches if each word is somewhere in it.
function filter() {
  matching = order;
  for (const word of search.value.toLowerCase().split(/\s+/).filter(Boolean)) {
    const digits = word.replaceAll(",", "");
    const tests = data.columns.map(({ cells, texts }) => {
      if (!texts) return (row) => digits && String(cells[row] ?? "").startsWith(digits);
      const found = texts.map((text) => text.toLowerCase().includes(word));
      return (row) => found[cells[row]];
    });
    matching = matching.filter((row) => tests.some((test) => test(row)));
  }
  showPage(0);
}

function sortKeys({ cells, texts }) {
  if (!texts) return cells;
  const ranks = [];
  const sorted = [...texts.keys()].sort((a, b) => collator.compare(texts[a], texts[b]));
  sorted.forEach((text, rank) => (ranks[text] = rank));
  return cells.map((cell) => ranks[cell] ?? null);
}

function sortBy(column, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const keys = sortKeys(column);
  // Blanks come last in both directions.
  order.sort((a, b) => (keys[a] === null) - (keys[b] === null) || sign * (keys[a] - keys[b]));
  filter();
}

for (const column of data.columns) {
  const heading = element("th", table.tHead.rows[0], "", column.texts ? "" : "number");
  element("button", heading, column.title);
  heading.onclick = () => sortBy(column, heading);
}
search.oninput = filter;
previous.onclick = () => showPage(start - PAGE);
next.onclick = () => showPage(start + PAGE);
showPage(0);
