// The content that content.py wrote, and the words for it. A `turn` is an index into the columns of `turns`.

const { protocol, outcomes, dialogues, speakers, turns, tasks } = JSON.parse(
  document.getElementById("content").textContent,
);
const ranked = outcomes !== null;
const sentiment = tasks.find((task) => task.name === "sentiment");
const LOW_CONFIDENCE = 0.6;

const dialogueOf = [];
dialogues.forEach((dialogue, index) => {
  Object.assign(dialogue, { index, start: dialogueOf.length, end: dialogueOf.length + dialogue.turns });
  while (dialogueOf.length < dialogue.end) dialogueOf.push(dialogue);
});
speakers.forEach((speaker, index) => (speaker.index = index));

const allTurns = range(0, turns.text.length);
const turnsOf = (dialogue) => range(dialogue.start, dialogue.end);
const isUnsure = (task, turn, limit = LOW_CONFIDENCE) => task.predicted[turn] >= 0 && task.score[turn] < limit;
const isMistake = (task, turn) =>
  task.gold !== null && task.gold[turn] >= 0 && task.predicted[turn] >= 0 && task.gold[turn] !== task.predicted[turn];

const speakerName = (speaker) => (speaker.name === null ? "(no speaker)" : speaker.name || "(blank)");
const saidBy = (turn) => speakers[turns.speaker[turn]].name || `Speaker ${turns.speakerNumber[turn] + 1}`;
const linkTo = (dialogue, turn) => `#dialogues/${dialogue.index}${turn === undefined ? "" : `/${turn}`}`;

// Polarity shows as a shape too, so that nothing rests on colour alone.
const MARKS = { negative: "▼", neutral: "●", positive: "▲" };
const OUTCOME_KINDS = {
  "ends badly": "negative",
  "turns sour": "negative",
  recovers: "positive",
  "ends well": "positive",
};

const outcomeKind = (outcome) => OUTCOME_KINDS[outcome] ?? "neutral";
function labelKind(task, label) {
  if (task !== sentiment) return "act";
  return ranked ? ["negative", "neutral", "positive"][Math.sign(task.polarity[label]) + 1] : "plain";
}

const marked = (kind, text) => [
  kind in MARKS && h("i.mark", { "aria-hidden": "true" }, MARKS[kind]),
  h("bdi", {}, text),
];
const chip = (kind, text, ...more) => h(`span.chip.${kind}`, {}, marked(kind, text), more);
const labelChip = (task, label, ...more) => chip(labelKind(task, label), task.labels[label], more);
const outcomeChip = ({ outcome }) => outcome && chip(outcomeKind(outcome), outcome);

/** A turn's predicted label and score, followed by the gold label where that differs. */
function prediction(task, turn) {
  if (task.predicted[turn] < 0) return null;
  const unsure = isUnsure(task, turn);
  const label = labelChip(task, task.predicted[turn], h("small", {}, percent(task.score[turn]), unsure && " ?"));
  label.title = capital(task.name) + (unsure ? ", low confidence" : "");
  label.classList.toggle("unsure", unsure);
  return [
    label,
    isMistake(task, turn) && h("span.chip.gold", {}, "≠ gold:", h("bdi", {}, task.labels[task.gold[turn]])),
  ];
}
