# The research model `dailydialog`. DailyDialog's terms are non-commercial. First:
#   turntag train bundled/recipes/dailydialog-start.yaml --output-dir runs/dailydialog-start
#   turntag train bundled/recipes/dailydialog-rare.yaml --output-dir runs/dailydialog-rare
data:
  - {name: dailydialog}
  - {name: dailydialog, having: [anger, disgust, fear, sadness], development: false}
model: runs/dailydialog-rare
config: {language: en}
training:
  lora_rank: 24
  freeze_layers: 4
  learning_rate: 5e-4
  head_learning_rate: 3e-4
  num_train_epochs: 2
  warmup_steps: 0.03
  seed: 2
  prior_correction: {sentiment: 0.2}
  calibrate: true
  load_best_model_at_end: false
