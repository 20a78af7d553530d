// The Overview tab: the mix of labels, the dialogues to read first and the main speakers.

const PREVIEW = 6;
const isTagged = (turn) =>
  tasks.some((task) => (task.several ? task.predicted[turn].length : task.predicted[turn] >= 0));

function labelMix(task, tagged) {
  const rows = task.labels.map((text, label) => ({
    text,
    kind: labelKind(task, label),
    count: task.counts[label],
    href: address("dialogues", { [labelFilter(task)]: text }),
  }));
  const chart = mixChart(
    rows.filter((row) => row.count),
    tagged,
  );
  return card(capital(plural(task.name)), note(`Share of ${unit}s`), chart);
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

function reasonMix() {
  const given = groupBy(dialogues.flatMap(reasonsOf), ({ name }) => name);
  const rows = [...given].map(([reason, { length }]) => ({
    text: REASONS.get(reason),
    kind: "reason",
    count: length,
    href: address("dialogues", { reason }),
  }));
  const chart = mixChart(
    rows.sort((a, b) => b.count - a.count),
    sum(outcomes.map(([, count]) => count)),
  );
  return rows.length > 0 && card("Reasons", note("Share of dialogues in which the customer…"), chart);
}

function languageWarning() {
  const unread = dialogues.filter(isUnread).length;
  return h(
    "p.card.warning",
    { role: "note" },
    h("b", {}, `${counted(notUnderstood.length, unit)} not understood: `),
    "the model does not know their language, so they have no labels. ",
    unread > 0 && `${number(unread)} of ${counted(dialogues.length, "dialogue")} could not be ranked. `,
    h("a.link", { href: address("dialogues", { language: "unknown" }) }, "See them"),
  );
}

function overviewView() {
  if (!allTurns.length) return { node: card("Nothing to show", null, note("The input has no turns.")) };
  const unsure = allTurns.filter((turn) => tasks.some((task) => isUnsure(task, turn))).length;
  const tagged = allTurns.filter(isTagged).length;
  const troubled = dialogues.filter((dialogue) => outcomeKind(dialogue.outcome) === "negative").length;
  const judged = dialogues.filter((dialogue) => dialogue.outcome != null).length;
  const untagged = ranked ? dialogues.length - judged - dialogues.filter(isUnread).length : 0;
  const named = speakers.filter((speaker) => speaker.name !== null).length;
  const node = h(
    "div.stack",
    {},
    notUnderstood.length > 0 && languageWarning(),
    untagged > 0 &&
      h("p.card.warning", {}, `${counted(untagged, "dialogue")} not ranked: the customer's turns were not tagged.`),
    h(
      "div.tiles",
      {},
      tile(number(dialogues.length), "Dialogues"),
      tile(number(allTurns.length), `${capital(unit)}s`),
      named > 0 && tile(number(named), "Speakers"),
      judged > 0 && tile(number(troubled), "End badly or turn sour"),
      tagged > 0 && tile(percent(unsure / tagged), `${capital(unit)}s below ${percent(LOW_CONFIDENCE)} confidence`),
    ),
    card(
      judged ? "Dialogues, worst first" : "Dialogues",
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
    judged > 0 && h("div.columns", {}, outcomeMix(), reasonMix()),
    h(
      "div.columns",
      {},
      tasks.map((task) => labelMix(task, tagged)),
    ),
    card("Speakers", h("a.link", { href: "#speakers" }, "See all"), speakerTable(speakers.slice(0, PREVIEW))),
  );
  return { node };
}
