// The content that content.py wrote, and the words for it. A `turn` is an index into the columns of `turns`.

const { protocol, outcomes, reasons, dialogues, actions, speakers, turns, notUnderstood, tasks } = JSON.parse(
  document.getElementById("content").textContent,
);
const ranked = outcomes !== null;
const sentiment = tasks.find((task) => task.name === "sentiment");
const unit = turns.sentence ? "sentence" : "turn";
const LOW_CONFIDENCE = 0.6;

const dialogueOf = [];
dialogues.forEach((dialogue, index) => {
  Object.assign(dialogue, { index, start: dialogueOf.length, end: dialogueOf.length + dialogue.turns });
  while (dialogueOf.length < dialogue.end) dialogueOf.push(dialogue);
});
speakers.forEach((speaker, index) => (speaker.index = index));
const unknownTurns = new Set(notUnderstood);
for (const turn of notUnderstood) dialogueOf[turn].notUnderstood = (dialogueOf[turn].notUnderstood ?? 0) + 1;

const allTurns = range(0, turns.text.length);
const turnsOf = (dialogue) => range(dialogue.start, dialogue.end);

/** A turn's predicted labels for a task, each as [label, score]. */
function predictions(task, turn) {
  if (task.several) return task.predicted[turn].map((label, at) => [label, task.score[turn][at]]);
  return task.predicted[turn] < 0 ? [] : [[task.predicted[turn], task.score[turn]]];
}
const isUnsure = (task, turn, limit = LOW_CONFIDENCE) =>
  task.several
    ? task.score[turn].some((score) => score < limit)
    : task.predicted[turn] >= 0 && task.score[turn] < limit;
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
const findTurn = (dialogue, { turn, sentence = "0" }) =>
  turnsOf(dialogue).find((at) => String(turns.number[at]) === turn && String(turns.sentence?.[at] ?? 0) === sentence);

/** The address of a dialogue, or of a turn in it, under the filters and order in `settings`. */
const linkTo = (dialogue, turn, settings) =>
  address("dialogues", {
    id: dialogue.id,
    copy: dialogue.id === "" ? dialogue.copy : dialogue.copy || null,
    turn: turns.number[turn],
    sentence: turns.sentence?.[turn] || null,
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
  if (task !== sentiment) return task.name === "act" ? "act" : "taught";
  return ranked ? ["negative", "neutral", "positive"][Math.sign(task.polarity[label] ?? 0) + 1] : "plain";
}

const marked = (kind, text) => [
  kind in MARKS && h("i.mark", { "aria-hidden": "true" }, MARKS[kind]),
  h("bdi", {}, text),
];
const chip = (kind, text, ...more) => h(`span.chip.${kind}`, {}, marked(kind, text), more);
const labelChip = (task, label, ...more) => chip(labelKind(task, label), task.labels[label], more);

/** A turn's predicted labels and scores, followed by the gold label where that differs. */
function prediction(task, turn) {
  function draw([label, score]) {
    const unsure = score < LOW_CONFIDENCE;
    const node = labelChip(task, label, h("small", {}, percent(score), unsure && " ?"));
    if (node.matches(".taught")) node.prepend(h("small", {}, `${task.name}:`));
    node.title = capital(task.name) + (unsure ? ", low confidence" : "");
    node.classList.toggle("unsure", unsure);
    return node;
  }

  return [
    predictions(task, turn).map(draw),
    isMistake(task, turn) && h("span.chip.gold", {}, "≠ gold:", h("bdi", {}, task.labels[task.gold[turn]])),
  ];
}
