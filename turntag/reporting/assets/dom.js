// Building blocks. Strings enter the page only as text nodes and attribute values, never as markup.

/** Give a node its attributes ("onclick" and the like are listeners) and children. Null and false are left out. */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else node.setAttribute(name, value);
  }
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

/** An element from a selector such as "p.note.small". */
function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = fill(document.createElement(tag), attributes, children);
  node.classList.add(...classes);
  return node;
}

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const put = (node, ...children) => fill(node, {}, children);

const range = (start, end) => Array.from({ length: end - start }, (_, offset) => start + offset);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const number = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const plural = (noun) => (noun.endsWith("s") ? noun : noun.replace(/([^aeiou])y$/, "$1ie") + "s");
const capital = (word) => word[0].toUpperCase() + word.slice(1);

/** Map.groupBy, which browsers from before 2024 lack. */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const note = (...children) => h("p.note", {}, children);
const tile = (value, name) => h("div.tile", {}, h("strong", {}, value), h("span", {}, name));
const card = (title, aside, ...children) =>
  h("section.card", { "aria-label": title }, h("header", {}, h("h2", {}, title), aside), children);

const searchBox = (name, oninput) => h("input", { type: "search", "aria-label": name, placeholder: name, oninput });

/** A drop-down list of [value, text] pairs. */
const select = (name, options, onchange) =>
  h(
    "select",
    { "aria-label": name, onchange },
    options.map(([value, text]) => new Option(text, value)),
  );

/** A drop-down list of orders, from a map of each one's name to its text and its effect. */
const orderList = (orders, onchange) =>
  select(
    "Order",
    [...orders].map(([name, [text]]) => [name, text]),
    onchange,
  );

/** A table whose columns are {name, cell(row), kind}. On a phone a cell can show its column's name from data-name. */
function table(columns, rows) {
  const heads = columns.map(({ name, kind }) => h("th", { scope: "col", class: kind }, name));
  const cells = (row) => columns.map(({ name, kind, cell }) => h("td", { class: kind, "data-name": name }, cell(row)));
  return h(
    "table",
    {},
    h("thead", {}, h("tr", {}, heads)),
    h(
      "tbody",
      {},
      rows.map((row) => h("tr", {}, cells(row))),
    ),
  );
}

/**
 * Draw `items` a page at a time, starting where item `first` is. This keeps the document small for any input.
 * The element has its `page`, from 0, and `turnTo(page)`.
 */
function paged(items, size, draw, first = 0) {
  const pages = Math.ceil(items.length / size);
  const body = h("div.page");
  const status = h("span", { role: "status" });
  const steps = [
    ["First page", "«", -pages],
    ["Previous page", "‹", -1],
    ["Next page", "›", 1],
    ["Last page", "»", pages],
  ];
  const buttons = steps.map(([name, sign, step]) =>
    h("button", { "aria-label": name, onclick: () => turn(step) }, sign),
  );
  const pager = pages > 1 && h("div.pager", {}, buttons.slice(0, 2), status, buttons.slice(2));
  const node = Object.assign(h("div.paged", {}, body, pager), { turnTo });

  function turnTo(wanted) {
    const page = (node.page = Math.max(0, Math.min(pages - 1, wanted)));
    const shown = items.slice(page * size, (page + 1) * size);
    put(body, draw(shown));
    put(status, `${number(page * size + 1)}–${number(page * size + shown.length)} of ${number(items.length)}`);
    steps.forEach(([, , step], at) => (buttons[at].disabled = page === (step < 0 ? 0 : pages - 1)));
  }

  function turn(step) {
    turnTo(node.page + step);
    body.scrollTop = 0;
    if (body.getBoundingClientRect().top < 0) body.scrollIntoView();
  }

  turnTo(Math.floor(first / size));
  return node;
}
