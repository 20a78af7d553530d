// What the report says of a dialogue: its risk, whose side that is judged by, the deciding turn and the reasons.

const REASONS = new Map(reasons);
const BASES = {
  given: "named as the customer",
  role: "the customer by role",
  inferred: "who seems to be the customer",
};

const decidingTurn = (dialogue) => (dialogue.deciding == null ? null : dialogue.start + dialogue.deciding);
const reasonsOf = (dialogue) => (dialogue.reasons ?? []).map(([name, at]) => ({ name, turn: dialogue.start + at }));
const isCustomers = (turn) => dialogueOf[turn].customer?.includes(turns.speakerNumber[turn]) ?? false;
const isUnread = (dialogue) => dialogue.outcome == null && dialogue.notUnderstood > 0;

const reasonChip = ({ name }) => h("span.chip.reason", {}, REASONS.get(name));
const notUnderstoodChip = () =>
  h("span.chip.unread", { title: "In a language that the model does not know" }, "not understood");

function outcomeChip(dialogue) {
  if (isUnread(dialogue)) return notUnderstoodChip();
  return dialogue.outcome && chip(outcomeKind(dialogue.outcome), dialogue.outcome);
}

const riskFigure = ({ risk }) =>
  risk != null && h("span.risk", { title: "Risk, from 0 (went well) to 1 (went badly)" }, `risk ${risk.toFixed(2)}`);

/** The lines above a chat. `link(turn)` leads to one of its turns. */
function verdict(dialogue, link) {
  const unknown = dialogue.notUnderstood > 0 && `${counted(dialogue.notUnderstood, unit)} not understood.`;
  if (dialogue.outcome == null) {
    const cause = unknown || (ranked && "The customer's turns were not tagged.");
    return cause && h("div.verdict", {}, note(cause, " The dialogue is not ranked."));
  }
  const customers = new Set(turnsOf(dialogue).filter(isCustomers).map(saidBy));
  const side = dialogue.customer
    ? ["Judged by the side of ", h("b", {}, h("bdi", {}, [...customers].join(", "))), `, ${BASES[dialogue.basis]}.`]
    : "No customer: every speaker counts.";
  const deciding = decidingTurn(dialogue);
  const leadTo = (turn, ...text) => h("a", { href: link(turn) }, text, h("small", {}, `turn ${turns.number[turn]}`));
  return h(
    "div.verdict",
    {},
    note(side, " ", unknown, " ", h("a.link", { href: "#terms" }, "What the terms mean")),
    h(
      "div.chips",
      {},
      reasonsOf(dialogue).map((reason) => leadTo(reason.turn, reasonChip(reason))),
      deciding !== null && leadTo(deciding, h("span.chip.decides", {}, "deciding turn")),
    ),
  );
}
