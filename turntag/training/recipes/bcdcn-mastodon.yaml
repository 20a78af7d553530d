# BCDCN over the BiLSTM, at its paper's Mastodon settings. The paper gives no sizes, initial spreads, schedule or
# number of epochs. All but the sizes were chosen by cross-validation.
extends: linear-mastodon
head: bcdcn
config: {kernel_sizes: [3, 5, 7], context_windows: [3, 5, 7], embedding_std: 0.3, generator_scale: 0.125}
training:
  num_train_epochs: 36
  lr_scheduler_type: linear
  eval_strategy: "no"  # 108 development turns cannot choose among epochs.
