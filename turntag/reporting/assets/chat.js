// One dialogue as a chat, under its speakers' sentiment over time.

function bubble(turn, filters, focus) {
  const matches = filters.byTurn && filters.matches(turn);
  const dialogue = dialogueOf[turn];
  const deciding = turn === decidingTurn(dialogue);
  const node = h(
    "li.turn",
    { "aria-current": turn === focus && "true" },
    h(
      "div.meta",
      {},
      h("bdi.who", {}, saidBy(turn)),
      h("span", {}, `turn ${turns.number[turn]}`),
      turns.time?.[turn] ? h("bdi", {}, turns.time[turn]) : null,
      deciding && h("b.decides", {}, "deciding turn"),
      matches && h("b.match", {}, "match"),
    ),
    h("p.text", { dir: "auto" }, highlighted(turns.text[turn], matches && filters.pattern)),
    h(
      "div.chips",
      {},
      tasks.map((task) => prediction(task, turn)),
      unknownTurns.has(turn) && notUnderstoodChip(),
      reasonsOf(dialogue).map((reason) => reason.turn === turn && reasonChip(reason)),
    ),
  );
  node.classList.toggle("reply", dialogue.customer ? !isCustomers(turn) : turns.speakerNumber[turn] > 0);
  node.classList.toggle("deciding", deciding);
  if (ranked) node.classList.add(labelKind(sentiment, sentiment.predicted[turn]));
  return node;
}

/** The chat opens at the turn `focus` if there is one, or else at the first match, or else at the deciding turn. */
function chat(dialogue, filters, focus, settings) {
  const said = turnsOf(dialogue);
  const matches = filters.byTurn ? said.filter(filters.matches) : [];
  const only = Boolean(settings.only) && matches.includes(focus ?? matches[0]);
  const listed = only ? matches : said;
  const first = listed.indexOf(focus ?? matches[0] ?? decidingTurn(dialogue));
  const link = (turn) => linkTo(dialogue, turn, settings);
  const draw = (shown) =>
    h(
      "ol",
      {},
      shown.map((turn) => bubble(turn, filters, focus)),
    );

  function toggle() {
    go("dialogues", { ...readAddress().values, turn: null, sentence: null, only: only ? null : "matches" });
    document.querySelector(".chat input").focus();
  }

  return [
    h(
      "header",
      {},
      h("a.back", { href: address("dialogues", settings) }, "‹ All dialogues"),
      h("h2", {}, h("bdi", {}, dialogue.id)),
      outcomeChip(dialogue),
      riskFigure(dialogue),
      note(counted(dialogue.turns, unit)),
      matches.length > 0 &&
        h(
          "label",
          {},
          h("input", { type: "checkbox", checked: only, onchange: toggle }),
          `Only matches (${number(matches.length)})`,
        ),
    ),
    verdict(dialogue, link),
    sentiment && said.length > 0 && !isUnread(dialogue) && timeline(dialogue, focus, link),
    h("div.turns", {}, said.length ? paged(listed, 100, draw, first) : note("No turns.")),
  ];
}
