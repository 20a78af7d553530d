# The settings of each stage of train.py. `shares` says how much of a batch's turns each source gives.
teacher:
  encoder: FacebookAI/xlm-roberta-large
  head: darer
  config: {layout: diabert, hidden_size: 256, num_steps: 1, dropout: 0.1}
  window: 384
  shares: {written: 50, labelled: 42, goemotions: 4, dynasent: 4}
  batch_turns: 160
  steps: 1100
  learning_rate: 2.5e-5
  head_learning_rate: 5.0e-4

chat: &chat
  encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  head: darer
  config: {layout: utterance, hidden_size: 192, num_steps: 1, dropout: 0.1}
  window: 128
  teacher_labels: bundled/chat/labels/teacher.npz
  shares: {written: 30, labelled: 15, ami: 9, multiwoz: 4, multiwoz-zh: 3, multidogo: 2, persuasion: 2, casino: 2, molweni: 2,
           convabuse: 2, dbdc3: 3, premo: 0.5, goemotions: 8, dynasent: 2.5, xed: 15}
  batch_turns: 512
  steps: 2000
  learning_rate: 1.5e-4
  head_learning_rate: 1.0e-3
  topic_weight: 1

tiny:
  encoder: bilstm
  head: darer
  config: {language: en, hidden_size: 192, num_steps: 1, dropout: 0.15, vocab_size: 20000, embedding_size: 128,
           private_vocabulary: false, word_vectors: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2}
  teacher_labels: runs/chat.npz
  shares: {written: 18, labelled: 14, ami: 22, multiwoz: 6, multidogo: 4, persuasion: 3, casino: 3, molweni: 3, convabuse: 3,
           dbdc3: 3, premo: 1, goemotions: 14, dynasent: 3, xed: 3}
  batch_turns: 512
  steps: 5000
  head_learning_rate: 3.0e-3
