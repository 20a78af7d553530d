# The research model `dailydialog-tiny`. DailyDialog's terms are non-commercial.
data: dailydialog
head: darer
config:
  hidden_size: 128
  num_steps: 1
  margin_weight: 1
  dropout: 0.3
  vocab_size: 13000
  embedding_size: 128
  word_vectors: google-bert/bert-base-uncased
  language: en
training:
  num_train_epochs: 12
  learning_rate: 2e-3
  warmup_steps: 0.02
  weight_decay: 0.01
  prior_correction: {sentiment: 0.4}
  load_best_model_at_end: false  # With 3 turns of disgust and 11 of fear, the development score is mostly noise.
  calibrate: true
