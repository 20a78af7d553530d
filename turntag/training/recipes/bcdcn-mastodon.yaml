# BCDCN over the BiLSTM, at its paper's Mastodon settings. The paper gives no sizes, no spread of the word vectors
# and no number of epochs. The last two were chosen by cross-validation.
extends: linear-mastodon
head: bcdcn
config: {kernel_sizes: [3, 5, 7], context_windows: [3, 5, 7], embedding_std: 0.3}
training: {num_train_epochs: 36}
