# BCDCN over the BiLSTM, at its paper's DailyDialog settings. The paper gives no number of epochs.
extends: bcdcn-mastodon
data: dailydialog
config: {embedding_size: 300, context_windows: [3, 3, 3]}
training: {protocol: macro, num_train_epochs: 20, lr_scheduler_type: constant, eval_strategy: epoch}
