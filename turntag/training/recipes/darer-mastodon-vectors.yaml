# DARER's published Mastodon row starts from GloVe's 300 dimensions: for those, set config.word_vectors to the file.
# This recipe takes BERT's embedding table, which downloads by name.
extends: darer-mastodon
config: {word_vectors: google-bert/bert-base-uncased, embedding_size: 300}
training: {num_train_epochs: 36}  # The authors take 100. In cross-validation nothing is gained after 30.
