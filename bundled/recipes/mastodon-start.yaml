# RoBERTa-large on Mastodon alone: among the models that `mastodon` averages.
data: mastodon
head: darer
encoder: FacebookAI/roberta-large
config:
  revision: 722cf37b1afa9454edce342e7895e588b6ff1d59
  normalize: true
  pooling: mean
  num_steps: 1
  margin_weight: 1
  language: en
training:
  protocol: mastodon
  lora_rank: 8
  learning_rate: 3e-4
  per_device_train_batch_size: 8
  num_train_epochs: 8
  warmup_steps: 0.1
  calibrate: true
  load_best_model_at_end: false  # 108 development turns cannot choose among epochs.
