# BCDCN as its authors seem to have trained it: neutral turns have no sentiment to learn from, so the model never
# predicts neutral. It keeps the label, so that it can be scored on every turn. For comparing with the paper, not for use.
extends: bcdcn-mastodon
data:
  - {name: mastodon, relabel: {sentiment: {neutral: null}}}
config: {sentiment_labels: [negative, neutral, positive]}
