// One dialogue as a chat, under its speakers' sentiment over time.

let onlyMatches = false;

function bubble(turn, filters, focus) {
  const node = h(
    "li.turn",
    { "aria-current": turn === focus && "true" },
    h(
      "div.meta",
      {},
      h("bdi.who", {}, saidBy(turn)),
      h("span", {}, `turn ${turns.number[turn]}`),
      filters.byTurn && filters.matches(turn) && h("b.match", {}, "match"),
    ),
    h("p.text", { dir: "auto" }, highlighted(turns.text[turn], filters.pattern)),
    h(
      "div.chips",
      {},
      tasks.map((task) => prediction(task, turn)),
    ),
  );
  node.classList.toggle("reply", turns.speakerNumber[turn] > 0);
  if (ranked) node.classList.add(labelKind(sentiment, sentiment.predicted[turn]));
  return node;
}

/** The chat opens at the turn `focus` if there is one, and otherwise at the first match. */
function chat(dialogue, filters, focus) {
  const said = turnsOf(dialogue);
  const matches = filters.byTurn ? said.filter(filters.matches) : [];
  const body = h("div.turns");
  if (focus !== undefined && !matches.includes(focus)) onlyMatches = false;

  function show() {
    const listed = onlyMatches && matches.length ? matches : said;
    const draw = (shown) =>
      h(
        "ol",
        {},
        shown.map((turn) => bubble(turn, filters, focus)),
      );
    put(body, said.length ? paged(listed, 100, draw, listed.indexOf(focus ?? matches[0])) : note("No turns."));
  }

  function toggle(event) {
    onlyMatches = event.target.checked;
    show();
  }

  show();
  return [
    h(
      "header",
      {},
      h("a.back", { href: "#dialogues" }, "‹ All dialogues"),
      h("h2", {}, h("bdi", {}, dialogue.id)),
      outcomeChip(dialogue),
      note(counted(dialogue.turns, "turn")),
      matches.length > 0 &&
        h(
          "label",
          {},
          h("input", { type: "checkbox", checked: onlyMatches, onchange: toggle }),
          `Only matches (${number(matches.length)})`,
        ),
    ),
    sentiment && said.length > 0 && timeline(dialogue, focus),
    body,
  ];
}
