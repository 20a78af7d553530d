# DARER's published Mastodon row starts from GloVe. This recipe takes MiniLM's word pieces and its frozen embedding table,
# which download by name and leave no word unknown. They, the schedule and the epochs were chosen by cross-validation.
extends: darer-mastodon
config:
  tokenizer: sentence-transformers/all-MiniLM-L6-v2
  word_vectors: sentence-transformers/all-MiniLM-L6-v2
  word_dropout: 0
training:
  freeze_layers: 0
  num_train_epochs: 36
  lr_scheduler_type: linear
  eval_strategy: "no"  # 108 development turns cannot choose among epochs.
