# DARER over the BiLSTM, at its authors' DailyDialog settings for random word vectors.
extends: darer-mastodon
data: dailydialog
config: {hidden_size: 256, num_steps: 1, margin_weight: 1e-5, dropout: 0.3}
training: {protocol: macro, num_train_epochs: 20}  # The authors take 50.
