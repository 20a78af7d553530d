# The settings of each stage of train.py. `shares` says how much of a batch's turns each source gives.
# `start` names the model that a stage goes on from.
start: &start
  encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  head: darer
  config: {layout: utterance, hidden_size: 192, num_steps: 1, dropout: 0.1,
           revision: e8f8c211226b894fcb81acc59f3b34ba3efd5f42}
  window: 128
  shares: {written: 60, labelled: 29, goemotions: 8, dynasent: 3}
  batch_turns: 96
  steps: 1900
  learning_rate: 1.3e-4
  head_learning_rate: 1.0e-3
  topic_weight: 1

main: &main
  <<: *start
  start: runs/start
  shares: {written: 58, labelled: 37, goemotions: 3, dynasent: 2}
  steps: 2400

support:
  <<: *main
  start: runs/main
  frozen_encoder: true
  topic_weight: 0
  support_offset: 2
  steps: 450
  head_learning_rate: 5.0e-4

tiny:
  encoder: bilstm
  head: darer
  config: {language: en, hidden_size: 128, num_steps: 1, dropout: 0.15, vocab_size: 16000, embedding_size: 128,
           private_vocabulary: false, word_vectors: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2}
  teacher_labels: bundled/chat/labels/chat.npz
  shares: {written: 28, labelled: 19, ami: 20, multiwoz: 5, multidogo: 3, persuasion: 4, casino: 2, convabuse: 2, dbdc3: 3,
           goemotions: 14}
  batch_turns: 192
  support_offset: 2
  steps: 5000
  head_learning_rate: 4.0e-3
