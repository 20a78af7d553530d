# The first stage of the research model `dailydialog`.
data: dailydialog
head: darer
encoder: FacebookAI/roberta-base
config:
  revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
  normalize: true
  layout: diabert
  pooling: mean
  num_steps: 1
  margin_weight: 1
  language: en
training:
  lora_rank: 16
  freeze_layers: 4
  learning_rate: 6e-4
  num_train_epochs: 2
  warmup_steps: 0.04
  prior_correction: {sentiment: 0.5}
  calibrate: true
  load_best_model_at_end: false  # With 3 turns of disgust and 11 of fear, the development score is mostly noise.
