// The address says all that is open: #TAB?NAME=VALUE&... It holds ids and names, so it outlives a rebuild of the page.

function address(tab, values = {}) {
  const query = String(
    new URLSearchParams(Object.entries(values).filter(([, value]) => value != null && value !== "")),
  );
  return `#${tab}${query && "?"}${query}`;
}

function readAddress() {
  const [, tab, query] = location.hash.match(/^#?([^?]*)(.*)/s);
  return { tab, values: Object.fromEntries(new URLSearchParams(query)) };
}

/** A name as it comes back from an address. */
const asKey = (name) => name.toWellFormed();

/** Show a tab with other values. Typing on in a search box takes no further step in the history. */
function go(tab, values) {
  const { search } = readAddress().values;
  const typing = search && values.search && search !== values.search;
  history[typing ? "replaceState" : "pushState"](null, "", address(tab, values));
  route();
}

// Where the reader was at each step of the history: the window's scroll, and each list's page and scroll.

const places = new Map();
let step;
history.scrollRestoration = "manual";

function notePlace() {
  const lists = [...document.querySelectorAll(".paged")].map((list) => [list.page, list.firstChild.scrollTop]);
  if (step) places.set(step, { top: scrollY, lists });
}

function returnToPlace() {
  step = history.state?.step ?? String(Math.random());
  history.replaceState({ step }, "");
  const place = places.get(step);
  if (!place) return;
  document.querySelectorAll(".paged").forEach((list, at) => {
    const [page, top] = place.lists[at] ?? [0, 0];
    if (page !== list.page) list.turnTo(page);
    list.firstChild.scrollTop = top;
  });
  scrollTo(0, place.top);
}

// The places outlive a reload in the tab's own storage. They are only numbers.
try {
  for (const entry of JSON.parse(sessionStorage.getItem("turntag-places") ?? "[]")) places.set(...entry);
  addEventListener("pagehide", () => {
    notePlace();
    sessionStorage.setItem("turntag-places", JSON.stringify([...places].slice(-100)));
  });
} catch {
  // The browser allows this page no storage, so a reload starts at the top.
}
