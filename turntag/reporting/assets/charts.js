// Bars for a mix of labels, and for sentiment over time.

const bar = (share) => h("span.bar", {}, h("span", { style: { width: `${100 * share}%` } }));

/** A bar for each of `rows`, which are {text, kind, count, href}, as a share of `total`. */
function mixChart(rows, total = sum(rows.map((row) => row.count))) {
  const draw = ({ text, kind, count, href }) =>
    h(
      `a.mix.${kind}`,
      { href: count > 0 && href },
      h("span.name", {}, marked(kind, text)),
      bar(count / total),
      h("b", {}, percent(count / total)),
      h("small", {}, number(count)),
    );
  return paged(rows, 20, (shown) => shown.map(draw));
}

/**
 * Chart some of a dialogue's turns along its length: `value(turn)`, from -1 to 1, rises or falls from a line.
 * A long dialogue's turns share `most` slots. A slot shows its mean rise and its mean fall, so neither hides the other.
 * With `link(turn)`, each slot leads to its first turn.
 */
function timeChart(dialogue, shown, value, most, link = null) {
  const count = Math.max(1, Math.min(most, dialogue.turns));
  const slots = groupBy(shown, (turn) => Math.floor(((turn - dialogue.start) * count) / dialogue.turns));
  const width = 100 / count;
  const thickness = Math.min(0.7 * width, link ? 3 : 9);

  function draw([slot, members]) {
    const values = members.map(value);
    const [rise, fall] = [1, -1].map((sign) => sum(values.map((each) => Math.max(0, sign * each))) / values.length);
    const x = `${(slot + 0.5) * width - thickness / 2}%`;
    const rect = (kind, y, height) =>
      svg("rect", { class: kind, x, width: `${thickness}%`, y: `${y}%`, height: `${height}%`, rx: 1 });
    const bars = [
      rise > 0 && rect(ranked ? "positive" : "plain", 50 - 48 * rise, 48 * rise),
      fall > 0 && rect("negative", 50, 48 * fall),
      ranked && !rise && !fall && rect("neutral", 45, 10),
    ];
    if (!link) return bars;
    const [first, last] = [members[0], members.at(-1)];
    const title =
      first === last
        ? `Turn ${turns.number[first]}: ${sentiment.labels[sentiment.predicted[first]]}`
        : `Turns ${turns.number[first]} to ${turns.number[last]}`;
    const target = svg("rect", { class: "target", x: `${slot * width}%`, width: `${width}%`, height: "100%" });
    return svg("a", { href: link(first), tabindex: -1 }, svg("title", {}, title), target, bars);
  }

  const line = svg("line", { x2: "100%", y1: "50%", y2: "50%" });
  return svg("svg", { class: "time", role: "img", "aria-label": "Sentiment over time" }, line, [...slots].map(draw));
}

const toneOf = (turn) => turns.tone[turn];
const hasSentiment = (turn) => sentiment.predicted[turn] >= 0;

/** The tone of the side that the dialogue is judged by. */
function sparkline(dialogue) {
  if (!ranked || dialogue.outcome == null) return null;
  const judged = turnsOf(dialogue).filter((turn) => hasSentiment(turn) && (!dialogue.customer || isCustomers(turn)));
  return timeChart(dialogue, judged, toneOf, 20);
}

/** A lane for each speaker, or for each of a speaker's sentiments where their polarity is unknown. */
function timeline(dialogue, focus, link) {
  const tagged = turnsOf(dialogue).filter(hasSentiment);
  const lanes = [...groupBy(tagged, (turn) => turns.speakerNumber[turn]).values()].flatMap((said) => {
    const name = saidBy(said[0]);
    if (ranked) return [{ name, said, value: toneOf }];
    const labels = new Set(said.map((turn) => sentiment.predicted[turn]));
    return [...labels].map((label) => ({
      name: `${name}: ${sentiment.labels[label]}`,
      said,
      value: (turn) => (sentiment.predicted[turn] === label ? sentiment.score[turn] : 0),
    }));
  });
  const draw = ({ name, said, value }) =>
    h("div.lane", {}, h("bdi.name", { title: name }, name), timeChart(dialogue, said, value, 80, link));
  const focused = lanes.findIndex(({ said, value }) => said.includes(focus) && (ranked || value(focus)));
  const legend = ranked && ["positive", "negative"].map((kind) => h(`span.${kind}`, {}, marked(kind, kind)));
  return h(
    "figure.timeline",
    {},
    h("figcaption", {}, h("span", {}, "Sentiment over time"), legend),
    paged(lanes, 6, (shown) => shown.map(draw), focused),
  );
}
