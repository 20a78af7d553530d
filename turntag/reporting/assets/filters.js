// The search box and the filters. A turn matches when it passes all of them.

const LISTED_SPEAKERS = 200;
const choice = (name, options) => select(name, [["", `Any ${name.toLowerCase()}`], ...options]);
const named = (names, text = (name) => name) => names.map((name) => [asKey(name), text(name)]);
const labelFilter = (task) => `label.${task.name}`;

/** Each control under its name in the address. */
const controls = {
  search: h("input", { type: "search", "aria-label": "Search", placeholder: "Search text, or a speaker or id" }),
  speaker: choice("Speaker", named(speakers.slice(0, LISTED_SPEAKERS).map(speakerName))),
  ...Object.fromEntries(tasks.map((task) => [labelFilter(task), choice(capital(task.name), named(task.labels))])),
  ...(ranked && { polarity: choice("Polarity", named(Object.keys(MARKS), capital)) }),
  confidence: choice(
    "Confidence",
    [0.5, 0.6, 0.7, 0.8, 0.9].map((limit) => [limit, `Below ${percent(limit)}`]),
  ),
  ...(ranked && { outcome: choice("Outcome", named([...new Map(outcomes).keys()], capital)) }),
  ...(ranked && {
    reason: choice(
      "Reason",
      reasons.map(([name, words]) => [name, capital(words)]),
    ),
  }),
  ...(notUnderstood.length > 0 && { language: choice("Language", [["unknown", "Not understood"]]) }),
};
if (speakers.length > LISTED_SPEAKERS) {
  controls.speaker.append(h("option", { disabled: true }, "Choose others on the Speakers tab"));
}
const sentimentsArePolarities = ranked && sentiment.labels.every((name, at) => name === labelKind(sentiment, at));

const filterValues = () => Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value]));

/** Set these filters and clear the rest. A value that a list lacks is added to it, so that no filter is unseen. */
function setFilters(values) {
  for (const [name, control] of Object.entries(controls)) {
    const value = values[name] ?? "";
    if (control.value !== value) control.value = value;
    if (control.options && control.value !== value) control.add(new Option(value, value, false, true), 1);
    control.classList.toggle("set", value !== "");
  }
  if (sentimentsArePolarities) controls.polarity.hidden = !values.polarity;
}

/** The filters as they stand: {pattern, byTurn, active, matches(turn), admits(dialogue)}. */
function readFilters() {
  const values = filterValues();
  const pattern = searchPattern(values.search);
  const tests = [];
  const among = (column, passes) => tests.push((turn) => passes[column[turn]]);
  const equal = (names, value) => names.map((name) => asKey(name) === value);
  if (values.speaker) among(turns.speaker, equal(speakers.map(speakerName), values.speaker));
  for (const task of tasks) {
    if (!values[labelFilter(task)]) continue;
    const passes = equal(task.labels, values[labelFilter(task)]);
    tests.push((turn) => predictions(task, turn).some(([label]) => passes[label]));
  }
  if (values.polarity) {
    const kinds = sentiment.labels.map((_, label) => labelKind(sentiment, label));
    among(sentiment.predicted, equal(kinds, values.polarity));
  }
  if (values.confidence) tests.push((turn) => tasks.some((task) => isUnsure(task, turn, Number(values.confidence))));
  if (values.reason) {
    const given = dialogues.flatMap(reasonsOf).filter(({ name }) => name === values.reason);
    const marks = new Set(given.map(({ turn }) => turn));
    tests.push((turn) => marks.has(turn));
  }
  if (values.language) tests.push((turn) => unknownTurns.has(turn));
  if (pattern) tests.push(mentioning(pattern));
  const admits = (dialogue) => !values.outcome || dialogue.outcome === values.outcome;
  return {
    pattern,
    byTurn: tests.length > 0,
    active: tests.length > 0 || Boolean(values.outcome),
    matches: (turn) => admits(dialogueOf[turn]) && tests.every((test) => test(turn)),
    admits,
  };
}
