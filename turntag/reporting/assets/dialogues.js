// The Dialogues tab: the filters, the list of dialogues that pass them, and the open dialogue.

function dialogueRow(dialogue, matches = null, pattern = null, settings = {}) {
  const size = counted(dialogue.turns, unit);
  return h(
    "a.row",
    { href: linkTo(dialogue, null, settings), "data-index": dialogue.index },
    h(
      "span.title",
      {},
      dialogue.outcome != null && h("span.rank", {}, number(dialogue.index + 1)),
      h("span.id", { title: dialogue.id }, h("bdi", {}, dialogue.id)),
    ),
    outcomeChip(dialogue),
    h(
      "span.why",
      {},
      dialogue.turns > 0 && excerpt(matches?.[0] ?? decidingTurn(dialogue) ?? dialogue.start, pattern),
      dialogue.reasons && h("span.chips", {}, reasonsOf(dialogue).map(reasonChip)),
    ),
    sparkline(dialogue),
    h("small.size", {}, riskFigure(dialogue), matches ? `${number(matches.length)} of ${size}` : size),
  );
}

/** Each order's text and its effect on the ranked list, under its name in the address. */
const ORDERS = new Map([
  ["", ["Worst first", (found) => found]],
  ["best", ["Best first", (found) => found.reverse().sort((a, b) => (a.outcome == null) - (b.outcome == null))]],
  ["given", ["As given", (found) => found.sort((a, b) => a.position - b.position)]],
]);
const SIDE_BY_SIDE = matchMedia("(min-width: 861px)");

function dialoguesView() {
  const order = orderList(ORDERS, () => refilter(filterValues()));
  const clear = h("button.link", { onclick: () => refilter({}) }, "Clear filters");
  const status = h("p.note", { role: "status" });
  const list = h("div.list", { onkeydown: moveAmongRows });
  const reader = h("section.card.chat", { "aria-label": "Dialogue", tabindex: 0 });
  const view = h(
    "div.browser",
    {},
    h("div.filters", { role: "search", oninput: () => refilter(filterValues()) }, Object.values(controls)),
    h("section.card.results", { "aria-label": "Dialogues" }, h("header", {}, status, clear, ranked && order), list),
    reader,
  );
  let settings, filters, matches, found, listedFor, open;
  const refilter = (values) => go("dialogues", { ...values, order: order.value, only: settings.only });
  const openRow = () => list.querySelector(`[data-index="${open?.index}"]`);

  function drawRows(shown) {
    return markOpen(shown.map((dialogue) => dialogueRow(dialogue, matches?.get(dialogue), filters.pattern, settings)));
  }

  /** The list is one stop for the Tab key, at the open dialogue. The arrow keys move within it. */
  function markOpen(rows) {
    const current = rows.find((row) => Number(row.dataset.index) === open?.index);
    for (const row of rows) {
      row.ariaCurrent = row === current ? "true" : null;
      row.tabIndex = row === (current ?? rows[0]) ? 0 : -1;
    }
    return rows;
  }

  function moveAmongRows(event) {
    const next = { ArrowUp: event.target.previousSibling, ArrowDown: event.target.nextSibling }[event.key];
    if (!next?.matches(".row")) return;
    event.preventDefault();
    next.focus();
  }

  /** List the dialogues that pass the filters. One whose id is just what was typed comes first. */
  function search() {
    filters = readFilters();
    matches = filters.byTurn ? groupBy(allTurns.filter(filters.matches), (turn) => dialogueOf[turn]) : null;
    found = ORDERS.get(order.value)[1]((matches ? [...matches.keys()] : dialogues).filter(filters.admits));
    const exact = filters.pattern ? found.findIndex(({ id }) => id.match(filters.pattern)?.[0] === id) : -1;
    if (exact > 0) found.unshift(...found.splice(exact, 1));
    const total = sum(found.map((dialogue) => matches?.get(dialogue).length ?? dialogue.turns));
    put(status, `${counted(total, unit)} in ${counted(found.length, "dialogue")}`);
    clear.hidden = !filters.active;
  }

  /** While the filters stand, the list keeps its place and the last dialogue stays open. */
  function show(values) {
    setFilters(values);
    order.value = ORDERS.has(values.order) ? values.order : "";
    settings = { ...filterValues(), order: order.value, only: values.only };
    const refiltered = JSON.stringify(settings) !== listedFor;
    listedFor = JSON.stringify(settings);
    if (refiltered) search();

    const asked = "id" in values || "copy" in values;
    open = asked ? findDialogue(values) : refiltered ? found[0] : (open ?? found[0]);
    const focus = open && findTurn(open, values);
    if (!asked && open && SIDE_BY_SIDE.matches) history.replaceState(history.state, "", linkTo(open, focus, settings));

    const following = document.activeElement.matches("body, .row");
    if (refiltered || !openRow()) put(list, paged(found, 50, drawRows, found.indexOf(open)));
    markOpen([...list.querySelectorAll(".row")]);
    view.classList.toggle("reading", asked);
    put(reader, open ? chat(open, filters, focus, settings) : nothingOpen(asked, values.id));
    if (asked || !refiltered) openRow()?.scrollIntoView({ block: "nearest" });
    if (asked && following) reader.focus({ preventScroll: true });
    const marks = ["[aria-current]", ".turn:has(.match)", ".deciding"];
    reveal(marks.map((mark) => reader.querySelector(mark)).find(Boolean));
  }

  function nothingOpen(asked, id) {
    if (!asked) return note("No turn matches. Try fewer filters.");
    const all = h("a.link", { href: address("dialogues", settings) }, "See all dialogues");
    return note("This report has no dialogue with the id “", h("bdi", {}, id), "”. ", all);
  }

  /** Scroll the chat to a turn. On a phone it is the window that scrolls, and only once the chat is open. */
  function reveal(node) {
    const pane = node?.closest(".page");
    if (pane && pane.scrollHeight > pane.clientHeight) pane.scrollTop = node.offsetTop - pane.clientHeight / 4;
    else if (node) node.scrollIntoView({ block: "nearest" });
    else if (reader.getBoundingClientRect().top < 0) reader.scrollIntoView();
  }

  return { node: view, show };
}
