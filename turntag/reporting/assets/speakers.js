// The Speakers tab: a summary for each speaker.

const FEW_TURNS = 5;
const linkToSpeaker = (speaker, polarity) => address("dialogues", { speaker: speakerName(speaker), polarity });

const commonest = (task, speaker) =>
  h(
    "div.chips",
    {},
    speaker.commonest[tasks.indexOf(task)].map(([label, count]) =>
      labelChip(task, task.labels.indexOf(label), h("small", {}, percent(count / speaker.turns))),
    ),
  );

/** The negative share to the left of a line, and the positive share to its right. */
const balanceChart = (speaker) =>
  speaker.tone !== null &&
  h(
    "div.balance",
    {},
    ["negative", "positive"].map((kind) => {
      const share = speaker[`${kind}_share`];
      return h(
        `a.${kind}`,
        { title: `${percent(share)} ${kind}`, href: share > 0 && linkToSpeaker(speaker, kind) },
        bar(share),
        h("small", {}, marked(kind, percent(share))),
      );
    }),
  );

const SPEAKER_COLUMNS = [
  {
    name: "Speaker",
    cell: (speaker) => h("a.link", { href: linkToSpeaker(speaker) }, h("bdi", {}, speakerName(speaker))),
  },
  { name: "Dialogues", kind: "figure", cell: (speaker) => number(speaker.dialogues) },
  { name: `${capital(unit)}s`, kind: "figure", cell: (speaker) => number(speaker.turns) },
  ...tasks.map((task) => ({ name: `Commonest ${plural(task.name)}`, cell: (speaker) => commonest(task, speaker) })),
  ...(ranked ? [{ name: "Negative and positive", cell: balanceChart }] : []),
];

const speakerTable = (shown) => h("div.stacking", {}, table(SPEAKER_COLUMNS, shown));

/** The largest share first. A share of few turns says little, so such speakers come last. */
const byShare = (key) => (a, b) => (a.turns < FEW_TURNS) - (b.turns < FEW_TURNS) || b[key] - a[key];

const SPEAKER_ORDERS = new Map([
  ["", ["Most turns", (a, b) => a.index - b.index]],
  ["negative", ["Most negative", byShare("negative_share")]],
  ["positive", ["Most positive", byShare("positive_share")]],
]);

function speakersView() {
  const change = () => go("speakers", { search: search.value, order: order.value });
  const search = searchBox("Find a speaker", change);
  const order = orderList(SPEAKER_ORDERS, change);
  const body = h("div");

  function show(values) {
    if (search.value !== (values.search ?? "")) search.value = values.search ?? "";
    order.value = ranked && SPEAKER_ORDERS.has(values.order) ? values.order : "";
    const pattern = searchPattern(search.value);
    const found = speakers.filter((speaker) => pattern?.test(speakerName(speaker)) ?? true);
    found.sort(SPEAKER_ORDERS.get(order.value)[1]);
    put(
      body,
      order.value !== "" && note(`By the ${order.value} share. Speakers with under ${FEW_TURNS} turns come last.`),
      found.length ? paged(found, 50, speakerTable) : note("No speaker matches."),
    );
  }

  return { node: card("Speakers", h("div.tools", {}, search, ranked && order), body), show };
}
