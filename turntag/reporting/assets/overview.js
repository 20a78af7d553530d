// The Overview tab: the mix of labels, the dialogues to read first and the main speakers.

const PREVIEW = 6;

function labelMix(task) {
  const rows = task.labels.map((text, label) => ({
    text,
    kind: labelKind(task, label),
    count: task.counts[label],
    href: address("dialogues", { [labelFilter(task)]: text }),
  }));
  return card(`${capital(task.name)}s`, note("Share of turns"), mixChart(rows.filter((row) => row.count)));
}

function outcomeMix() {
  const rows = outcomes.map(([outcome, count]) => ({
    text: outcome,
    kind: outcomeKind(outcome),
    count,
    href: address("dialogues", { outcome }),
  }));
  return card("Outcomes", note("Share of dialogues"), mixChart(rows));
}

function overviewView() {
  if (!allTurns.length) return { node: card("Nothing to show", null, note("The input has no turns.")) };
  const unsure = allTurns.filter((turn) => tasks.some((task) => isUnsure(task, turn))).length;
  const troubled = dialogues.filter((dialogue) => outcomeKind(dialogue.outcome) === "negative").length;
  const named = speakers.filter((speaker) => speaker.name !== null).length;
  const node = h(
    "div.stack",
    {},
    h(
      "div.tiles",
      {},
      tile(number(dialogues.length), "Dialogues"),
      tile(number(allTurns.length), "Turns"),
      named > 0 && tile(number(named), "Speakers"),
      ranked && tile(number(troubled), "End badly or turn sour"),
      tile(percent(unsure / allTurns.length), `Turns below ${percent(LOW_CONFIDENCE)} confidence`),
    ),
    h("div.columns", {}, tasks.map(labelMix), ranked && outcomeMix()),
    card(
      ranked ? "Dialogues, worst first" : "Dialogues",
      h("a.link", { href: "#dialogues" }, "See all"),
      sentiment &&
        !ranked &&
        note("Not ranked: the model does not say which sentiments are positive and which negative."),
      h(
        "div.wide",
        {},
        dialogues.slice(0, PREVIEW).map((dialogue) => dialogueRow(dialogue)),
      ),
    ),
    card("Speakers", h("a.link", { href: "#speakers" }, "See all"), speakerTable(speakers.slice(0, PREVIEW))),
  );
  return { node };
}
