// Finding a phrase whatever its case, its accents and the shape of its quotes and dashes.

const LONGEST_QUERY = 200;
const ACCENTS = "[\\u0300-\\u036f]";
const ALIKE = { "'": "‘’ʼ`´′", '"': "“”„«»", "-": "‐‑–—−", o: "ø", l: "ł", d: "đ", i: "ı" };

const PLAIN = new Map(Object.entries(ALIKE).flatMap(([plain, others]) => [...others].map((other) => [other, plain])));
const ANY_ACCENT = new RegExp(ACCENTS, "g");
const plainLetters = (text) =>
  [...text.normalize("NFD").replace(ANY_ACCENT, "").normalize().toLowerCase()].map((each) => PLAIN.get(each) ?? each);

/** For a plain letter, its accented forms in the Latin, Greek and Cyrillic scripts. */
const FORMS = groupBy(
  [...String.fromCharCode(...range(0xc0, 0x300), ...range(0x370, 0x530), ...range(0x1e00, 0x2000)), ...PLAIN.keys()],
  (form) => plainLetters(form).join(""),
);

/** A pattern for what the user typed, or null if that is nothing. */
function searchPattern(query = "") {
  const words = plainLetters(query.slice(0, LONGEST_QUERY)).join("").trim().split(/\s+/);
  const escaped = (form) => `\\u{${form.codePointAt(0).toString(16)}}`;
  const anyForm = (letter) => `[${[letter, ...(FORMS.get(letter) ?? [])].map(escaped).join("")}]${ACCENTS}*`;
  return words[0] ? new RegExp(words.map((word) => [...word].map(anyForm).join("")).join("\\s+"), "iu") : null;
}

/** Text with the first hundred matches of `pattern` marked. */
function highlighted(text, pattern) {
  if (!pattern) return text;
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(new RegExp(pattern, "giu"))) {
    parts.push(text.slice(done, match.index), h("mark", {}, match[0]));
    done = match.index + match[0].length;
    if (parts.length === 200) break;
  }
  return [parts, text.slice(done)];
}

/** A test of whether a turn's text, its speaker's name or its dialogue's id matches. */
function mentioning(pattern) {
  const byName = speakers.map((speaker) => pattern.test(speaker.name ?? ""));
  const byId = dialogues.map((dialogue) => pattern.test(dialogue.id));
  return (turn) => byId[dialogueOf[turn].index] || byName[turns.speaker[turn]] || pattern.test(turns.text[turn]);
}

/** The start of a turn's text, or the part around the first match. */
function passage(turn, pattern) {
  const text = turns.text[turn];
  const start = Math.max(0, (pattern ? text.search(pattern) : 0) - 30);
  const part = (start ? "…" : "") + text.slice(start, start + 300) + (text.length > start + 300 ? "…" : "");
  return highlighted(part, pattern);
}

const excerpt = (turn, pattern = null) =>
  h("span.excerpt", {}, h("bdi.who", {}, saidBy(turn)), " ", h("bdi", {}, passage(turn, pattern)));
