// The Actions tab: the questions, requests and commitments, in the order in which they were said.

const isOpen = ({ status }) => status === "no reply" || status === "no clear answer";

/** Each selection's text and its test, under its name in the address. */
const SELECTIONS = new Map([
  ["", ["All kinds", () => true]],
  ["question", ["Questions", ({ kind }) => kind === "question"]],
  ["unanswered", ["Unanswered questions", isOpen]],
  ["request", ["Requests", ({ kind }) => kind === "request"]],
  ["commitment", ["Commitments", ({ kind }) => kind === "commitment"]],
]);

function actionsView() {
  const all = actions.map(([turn, kind, status, reply]) => ({ turn, kind, status, reply }));
  const change = () => go("actions", { search: search.value, kind: selection.value });
  const search = searchBox("Search", change);
  const options = [...SELECTIONS].map(([name, [text, test]]) => [name, `${text} (${number(all.filter(test).length)})`]);
  const selection = select("Kind", options, change);
  const body = h("div.actions.stacking");
  let pattern;

  const quote = (turn) =>
    h("a.excerpt", { href: linkTo(dialogueOf[turn], turn) }, h("bdi", {}, passage(turn, pattern)));
  const reply = (action) => [
    action.status && h("small.status", { class: isOpen(action) && "open" }, action.status),
    action.reply !== null && h("a", { href: linkTo(dialogueOf[action.reply], action.reply) }, excerpt(action.reply)),
  ];
  const columns = [
    dialogues.length > 1 && { name: "Dialogue", kind: "place", cell: ({ turn }) => h("bdi", {}, dialogueOf[turn].id) },
    { name: turns.time ? "Time" : "Turn", kind: "place", cell: ({ turn }) => h("bdi", {}, timeOrNumber(turn)) },
    { name: "Speaker", kind: "place", cell: ({ turn }) => h("bdi", {}, saidBy(turn)) },
    { name: "Kind", kind: "place", cell: ({ kind }) => chip("act", kind) },
    { name: "Text", kind: "said", cell: ({ turn }) => quote(turn) },
    { name: "Reply", kind: "said", cell: reply },
  ].filter(Boolean);
  const timeOrNumber = (turn) => turns.time?.[turn] || `turn ${turns.number[turn]}`;

  function show(values) {
    if (search.value !== (values.search ?? "")) search.value = values.search ?? "";
    selection.value = SELECTIONS.has(values.kind) ? values.kind : "";
    pattern = searchPattern(search.value);
    const mentions = pattern ? mentioning(pattern) : () => true;
    const found = all.filter(SELECTIONS.get(selection.value)[1]).filter(({ turn }) => mentions(turn));
    put(body, found.length ? paged(found, 50, (shown) => table(columns, shown)) : note("Nothing matches."));
  }

  return { node: card("Questions, requests and commitments", h("div.tools", {}, search, selection), body), show };
}
