// One dialogue as a chat, under its speakers' sentiment over time.

function bubble(turn, filters, focus) {
  const matches = filters.byTurn && filters.matches(turn);
  const node = h(
    "li.turn",
    { "aria-current": turn === focus && "true" },
    h(
      "div.meta",
      {},
      h("bdi.who", {}, saidBy(turn)),
      h("span", {}, `turn ${turns.number[turn]}`),
      matches && h("b.match", {}, "match"),
    ),
    h("p.text", { dir: "auto" }, highlighted(turns.text[turn], matches && filters.pattern)),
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
function chat(dialogue, filters, focus, settings) {
  const said = turnsOf(dialogue);
  const matches = filters.byTurn ? said.filter(filters.matches) : [];
  const only = Boolean(settings.only) && matches.includes(focus ?? matches[0]);
  const listed = only ? matches : said;
  const draw = (shown) =>
    h(
      "ol",
      {},
      shown.map((turn) => bubble(turn, filters, focus)),
    );

  function toggle() {
    go("dialogues", { ...readAddress().values, turn: null, only: only ? null : "matches" });
    document.querySelector(".chat input").focus();
  }

  return [
    h(
      "header",
      {},
      h("a.back", { href: address("dialogues", settings) }, "‹ All dialogues"),
      h("h2", {}, h("bdi", {}, dialogue.id)),
      outcomeChip(dialogue),
      note(counted(dialogue.turns, "turn")),
      matches.length > 0 &&
        h(
          "label",
          {},
          h("input", { type: "checkbox", checked: only, onchange: toggle }),
          `Only matches (${number(matches.length)})`,
        ),
    ),
    sentiment && said.length > 0 && timeline(dialogue, focus, (turn) => linkTo(dialogue, turn, settings)),
    h("div.turns", {}, said.length ? paged(listed, 100, draw, listed.indexOf(focus ?? matches[0])) : note("No turns.")),
  ];
}
