# The bundled model `chat`. `mastodon` labels MELD's acts, MRDA's sentiments and some invented dialogues, so first:
#   python scripts/invent.py mastodon chat-examples --turns 12000 --output runs/invented.jsonl
# Repeats stand in for epochs, so that each pass draws its labels and its cuts anew.
data:
  - {name: mastodon, repeat: 12, unpunctuated: 0.05, cut_off: 0.25}
  - {name: chat-examples, repeat: 16, unpunctuated: 0.1, cut_off: 0.25}
  - {name: everyday-examples, repeat: 16, unpunctuated: 0.1, cut_off: 0.25}
  - {name: support-examples, repeat: 16, unpunctuated: 0.1, cut_off: 0.25}
  - {name: runs/invented.jsonl, teacher: mastodon, draw: true, repeat: 4, unpunctuated: 0.1, development: false}
  - {name: meld, teacher: mastodon, repeat: 4, unpunctuated: 0.1}
  - name: mrda
    teacher: mastodon
    when_unsure: {sentiment: neutral}  # Mastodon's posts are far more emotional than meetings.
    max_turns: 12
    repeat: 0.25
    unpunctuated: 0.5
    development: false
    relabel:
      act:
        statement: statement|answer
        explanation: statement|answer
        expansion: statement|answer
        summary: statement|answer
        continuer: acknowledgement
        acknowledgement: acknowledgement
        accept: agreement|answer
        affirmative_answer: agreement|answer
        reject: disagreement|answer
        negative_answer: disagreement|answer
        dispreferred_answer: disagreement|answer
        other_answer: answer
        yes_no_question: yes_no_question
        tag_question: yes_no_question
        declarative_question: yes_no_question
        wh_question: open_question
        open_question: open_question
        or_question: yes_no_question|open_question
        non_understanding: yes_no_question|open_question|request
        directive: request
        offer: suggestion|offer
        commit: offer
        appreciation: exclamation|agreement|statement
        exclamation: exclamation
        thanking: thanking
        apology: sympathy
        sympathy: sympathy
        "*": null
head: darer
encoder: sentence-transformers/all-MiniLM-L6-v2
config:
  revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  normalize: true
  pooling: mean
  num_steps: 1
  margin_weight: 1
  language: en
training:
  protocol: mastodon
  num_train_epochs: 1
  learning_rate: 2e-4
  freeze_layers: 0
  warmup_steps: 0.06
  weight_decay: 0.01
  calibrate: true
  load_best_model_at_end: false
