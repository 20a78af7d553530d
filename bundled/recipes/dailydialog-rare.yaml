# The second stage of the research model `dailydialog`, which dwells on the rare emotions.
data:
  - {name: dailydialog, repeat: 0.8}
  - {name: dailydialog, having: [anger, disgust, fear, sadness], repeat: 3, development: false}
  - {name: dailydialog, having: [disgust, fear], repeat: 4, development: false}
  - {name: dailydialog, having: [surprise], development: false}
model: runs/dailydialog-start
config: {language: en}
training:
  lora_rank: 16
  freeze_layers: 4
  learning_rate: 5e-4
  head_learning_rate: 5e-4
  num_train_epochs: 1
  warmup_steps: 0.03
  seed: 1
  prior_correction: {sentiment: 0.2}
  calibrate: true
  load_best_model_at_end: false
