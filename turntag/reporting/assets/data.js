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

// Dialogues may share an id. `copy` then tells them apart, by their order in the input.
const withId = groupBy(dialogues, (dialogue) => asKey(dialogue.id));
for (const sharers of withId.values()) {
  sharers.sort((a, b) => a.position - b.position).forEach((dialogue, copy) => (dialogue.copy = copy));
}
const findDialogue = ({ id = "", copy = 0 }) => withId.get(id)?.[Number(copy)];

/** The address of a dialogue, or of a turn in it, under the filters and order in `settings`. */
const linkTo = (dialogue, turn, settings) =>
  address("dialogues", {
    id: dialogue.id,
    copy: dialogue.id === "" ? dialogue.copy : dialogue.copy || null,
    turn: turns.number[turn],
    ...settings,
  });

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
