// The Scores tab: predictions against gold labels, for each task that has them.

const MATRIX_CLASSES = 50;
const scoredTasks = tasks.filter((task) => task.scores);
const points = (fraction) => (100 * fraction).toFixed(1);

/** Gold labels down, predictions across, shaded by share of the row. A click on a mistake calls `choose`. */
function confusionMatrix(task, choose) {
  const { classes, confusion } = task.scores;
  const shown = range(0, classes.length)
    .sort((a, b) => classes[b].support - classes[a].support)
    .slice(0, MATRIX_CLASSES);
  const name = (at) => task.labels[classes[at].label];
  const head = (scope, at) => h("th", { scope, title: name(at) }, h("bdi", {}, name(at)));

  function cell(gold, predicted) {
    const count = confusion[gold][predicted];
    if (!count) return h("td.none", {}, "0");
    const share = count / classes[gold].support;
    const title = `${percent(share)} of ${name(gold)} predicted as ${name(predicted)}`;
    const onclick = () => choose(classes[gold].label, classes[predicted].label);
    const button = { onclick, "data-cell": [classes[gold].label, classes[predicted].label] };
    const node = h(
      "td",
      { title },
      gold === predicted ? h("b", {}, number(count)) : h("button", button, number(count)),
    );
    node.style.setProperty("--share", share);
    return node;
  }

  return [
    h(
      "div.matrix",
      {},
      h(
        "table",
        {},
        h(
          "thead",
          {},
          h(
            "tr",
            {},
            h("td"),
            shown.map((at) => head("col", at)),
          ),
        ),
        h(
          "tbody",
          {},
          shown.map((gold) =>
            h(
              "tr",
              {},
              head("row", gold),
              shown.map((at) => cell(gold, at)),
            ),
          ),
        ),
      ),
    ),
    classes.length > shown.length && note(`The ${shown.length} commonest of ${number(classes.length)} classes.`),
  ];
}

function classTable(task) {
  const figure = (name, key) => ({ name, kind: "figure", cell: (row) => points(row[key]) });
  const columns = [
    { name: "Class", cell: (row) => labelChip(task, row.label) },
    figure("Precision", "precision"),
    figure("Recall", "recall"),
    figure("F1", "f1"),
    { name: "Turns", kind: "figure", cell: (row) => number(row.support) },
  ];
  return paged(
    [...task.scores.classes].sort((a, b) => b.support - a.support),
    15,
    (shown) => table(columns, shown),
  );
}

function taskScores(task) {
  const { scores } = task;
  const mistakes = allTurns.filter((turn) => isMistake(task, turn)).sort((a, b) => task.score[b] - task.score[a]);
  const body = h("div");
  const row = (turn) =>
    h(
      "a.mistake",
      { href: linkTo(dialogueOf[turn], turn) },
      excerpt(turn),
      h("span.chips", {}, prediction(task, turn)),
    );
  const count = note();
  const matrix = card("Confusion matrix", note("Gold down, predicted across"), confusionMatrix(task, choose));

  function choose(gold, predicted) {
    go("scores", { task: task.name, gold: task.labels[gold], predicted: task.labels[predicted] });
    body.scrollIntoView({ block: "nearest" });
  }

  /** List the mistakes of the cell that the address names, or else all of them. */
  function show(values) {
    const cell = [values.gold, values.predicted].map((name) => task.labels.map(asKey).indexOf(name));
    const [gold, predicted] = cell;
    const chosen = values.task === task.name && !cell.includes(-1);
    const listed = mistakes.filter(
      (turn) => !chosen || (task.gold[turn] === gold && task.predicted[turn] === predicted),
    );
    for (const button of matrix.querySelectorAll("button")) {
      button.ariaPressed = String(chosen && button.dataset.cell === String(cell));
    }
    const all = h("a.link", { href: "#scores" }, "Show all");
    put(count, `${counted(listed.length, "mistake")}, most confident first`);
    put(
      body,
      chosen && note(labelChip(task, gold), " predicted as ", labelChip(task, predicted), " ", all),
      listed.length ? paged(listed, 8, (shown) => shown.map(row)) : note("No mistakes."),
    );
  }

  const node = h(
    "section.stack",
    { "aria-label": `${capital(task.name)} scores` },
    h("h2.part", {}, capital(plural(task.name))),
    h(
      "div.tiles",
      {},
      tile(points(scores.f1), protocol === "macro" ? "Macro F1" : "F1, Mastodon protocol"),
      tile(points(scores.accuracy), "Accuracy"),
      tile(points(scores.weighted_f1), "Weighted F1"),
      tile(points(scores.calibration_error), "Calibration error"),
      tile(number(scores.turns), "Turns with a gold label"),
    ),
    h("div.columns", {}, matrix, card("Scores by class", null, classTable(task))),
    card("Confident mistakes", count, body),
  );
  return { node, show };
}

function scoresView() {
  const parts = scoredTasks.map(taskScores);
  const nodes = parts.map((part) => part.node);
  return { node: h("div.stack", {}, nodes), show: (values) => parts.forEach((part) => part.show(values)) };
}
