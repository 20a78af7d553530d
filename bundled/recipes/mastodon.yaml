# The research model `mastodon`: the mean of three models, whose head then settles for an epoch. First:
#   turntag train bundled/recipes/mastodon-start.yaml --seed 0 --output-dir runs/mastodon-start
#   turntag train bundled/recipes/mastodon-start.yaml --seed 0 --set training.data_seed=1 --output-dir runs/reordered
#   turntag train bundled/recipes/mastodon-mixed.yaml --seed 0 --output-dir runs/mixed
data: mastodon
model: [runs/mastodon-start, runs/reordered, runs/mixed]
config: {language: en}
training:
  protocol: mastodon
  freeze_layers: 24
  head_learning_rate: 1e-4
  num_train_epochs: 1
  calibrate: true
  load_best_model_at_end: false
