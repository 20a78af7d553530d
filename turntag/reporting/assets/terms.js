// The Terms tab: what the page's words mean, for a reader who has nothing but the page.

const LABEL_TERMS = {
  Turn: "What one speaker says before the next does. Turns are numbered from 0.",
  Act: "What a turn does: it asks, answers, promises, thanks.",
  Sentiment: "The attitude that the speaker shows, not the pleasantness of the topic. ▲ is positive and ▼ negative.",
  Confidence: `The percentage beside a label is how sure the model is. Below ${percent(LOW_CONFIDENCE)}, the label is dashed and has a ?.`,
  "Not understood":
    "The turn is in a language that the model does not know. It has no labels, and its dialogue is not ranked " +
    "unless such turns are at most one in twenty.",
};

const RANKING_TERMS = {
  Risk: "The model's estimate of how badly a dialogue went, from 0 (settled, and content) to 1 (not settled, and angry).",
  Customer:
    "The speaker by whose side a dialogue is judged, so that an agent's apology or cheerful goodbye does not count. " +
    "Each dialogue says who that is. In a meeting, everyone counts.",
  "Deciding turn": "The turn that shows best how things ended. The list quotes it, and the dialogue opens at it.",
  "Ends badly": "The customer's last show of feeling is negative, or the matter is probably not settled.",
  "Turns sour": "The customer's second half is negative, and more so than the first.",
  "Ends neutral": "The customer shows no feeling near the end.",
  Recovers: "The customer starts negative and ends positive.",
  "Ends well": "The customer ends positive.",
};

const REASON_TERMS = {
  upset: "The customer shows annoyance, anger or disappointment. In a meeting, anyone does.",
  asks_for_person: "The customer asks for a human, a manager or someone else.",
  refused: "The agent says that what the customer wants will not or cannot be done.",
  no_answer: "The customer's question or request is ignored, or gets a reply beside the point.",
  leaves: "The customer gives up on the conversation, or says that they will leave the company.",
};

const ACTION_TERMS = {
  Answered: "Within three turns, someone else answers, agrees or disagrees.",
  "No clear answer": "Someone else speaks next, but the model does not take it for an answer.",
  "No reply": "Nobody else speaks again.",
  Replied:
    "Someone else speaks next, in a turn that may hold the answer: a request, a commitment, an offer, thanks, a goodbye, or one without labels.",
};

const ACT_TERMS = {
  statement: "Gives facts or an opinion unasked, complains or explains.",
  answer: "Gives the information that was asked for.",
  yes_no_question: "Asks something that yes or no can answer.",
  open_question: "Asks who, what, when, where, why or how.",
  request: "Wants the listener to do something.",
  suggestion: "Advises, or proposes what might be done.",
  offer: "Proposes to do or give something.",
  commitment: "Says that they will do something.",
  agreement: "Accepts a proposal, or shares an opinion.",
  disagreement: "Refuses, declines, contradicts or corrects.",
  acknowledgement: "Shows that they heard, and no more.",
  exclamation: "Reacts with a feeling, laughs or swears.",
  apology: "Says sorry for something that their side did.",
  sympathy: "Shows feeling for the listener's trouble.",
  performative: "Does a social act by saying it: “Good luck”, “You're welcome”.",
};

const SCORE_TERMS = {
  "Gold label": "The label that the input gave a turn, against which the model's is scored.",
  Precision: "Of the turns predicted as a class, the share whose gold label it is.",
  Recall: "Of the turns with a gold label, the share predicted as it.",
  F1: "The harmonic mean of the two. Macro F1 is its mean over the classes; weighted F1 weighs them by their turns.",
  "Calibration error": "How far the model's confidence is from how often it is right. 0 is best.",
};

function termsView() {
  const define = ([term, meaning]) => [h("dt", {}, term), h("dd", {}, meaning)];
  const terms = (title, entries) => entries.length > 0 && card(title, null, h("dl", {}, entries.map(define)));
  const acts = tasks.find((task) => task.name === "act")?.labels ?? [];
  const meanings = reasons.map(([name, words]) => [capital(words), REASON_TERMS[name]]);
  const node = h(
    "div.stack",
    {},
    note(
      "A model made every label and judgement in this report, and some are wrong. Read the turn before you act on one.",
    ),
    ranked && [terms("The ranking", Object.entries(RANKING_TERMS)), terms("Reasons", meanings)],
    terms("Labels", Object.entries(LABEL_TERMS)),
    terms(
      "Acts",
      Object.entries(ACT_TERMS).filter(([name]) => acts.includes(name)),
    ),
    actions && terms("Replies to questions", Object.entries(ACTION_TERMS)),
    scoredTasks.length > 0 && terms("Scores", Object.entries(SCORE_TERMS)),
  );
  return { node };
}
