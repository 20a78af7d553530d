# mastodon-start, trained for longer and beside other corpora: one of the models that `mastodon` averages.
extends: bundled/recipes/mastodon-start.yaml
data:
  - {name: mastodon, repeat: 12}
  - {name: bundled/examples/chat-examples.csv, repeat: 4}
  - {name: meld, repeat: 0.2, development: false}
training:
  lora_rank: 12
  freeze_layers: 8
  learning_rate: 5e-4
  num_train_epochs: 1
