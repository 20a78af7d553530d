# The tables of reproduce.py. A row is [recipe and changes, published sentiment F1, published act F1].
# A published figure may be [F1, precision, recall]. All rows of a table have one rule for epochs.
# In a table with `compare`, each row is tested against the first. One with `split: validation` chooses a setting.
# One without `seeds` measures costs. A `large` one runs only by name. Tables share runs only within a `series`.
mastodon:
  title: BiLSTM on Mastodon
  note: >-
    Every row trains for 36 epochs at a rate that falls to zero, and keeps the last, as the 108 development turns are too few
    to choose an epoch. That length was chosen for BCDCN and for DARER with pretrained vectors, by `scripts/cross_validate.py` over
    the training and development dialogues. There they score 46.1 ± 0.8 / 60.6 ± 0.5 and 52.2 ± 0.3 / 60.8 ± 0.6 over 3 seeds, with
    three sentiments. Precision and recall are those of sentiment. Both models match their papers' equations loop by loop.
  seeds: 5
  rows:
    Linear:
      - linear-mastodon config.embedding_std=0.3 training.num_train_epochs=36 training.lr_scheduler_type=linear training.eval_strategy=no
    DCN, sentiment: ["bcdcn-mastodon config.context_windows=[1,1,1] config.act_labels=[]"]
    DCN, sentiment, never neutral:
      ["bcdcn-mastodon-no-neutral config.context_windows=[1,1,1] config.act_labels=[]", [44.1, 36.0, 60.2]]
    DCN, act: ["bcdcn-mastodon config.context_windows=[1,1,1] config.sentiment_labels=[]", null, 58.0]
    CDCN, sentiment: ["bcdcn-mastodon config.act_labels=[]"]
    CDCN, sentiment, never neutral: ["bcdcn-mastodon-no-neutral config.act_labels=[]", [44.7, 36.2, 60.7]]
    CDCN, act: ["bcdcn-mastodon config.sentiment_labels=[]", null, 58.7]
    BDCN: ["bcdcn-mastodon config.context_windows=[1,1,1]"]
    BDCN, never neutral: ["bcdcn-mastodon-no-neutral config.context_windows=[1,1,1]", [45.6, 37.4, 61.8], 59.0]
    BCDCN: [bcdcn-mastodon]
    BCDCN, never neutral: [bcdcn-mastodon-no-neutral, [45.9, 38.2, 62.0], 59.4]
    DARER, random word vectors:
      - darer-mastodon training.num_train_epochs=36 training.lr_scheduler_type=linear training.eval_strategy=no
    DARER, pretrained word vectors: [darer-mastodon-vectors, [59.6, 56.0, 63.3], 63.4]
mastodon-long:
  title: BiLSTM on Mastodon, trained for longer
  note: >-
    Both rows train for 100 epochs at a constant rate and keep the best on the development split, as DARER's authors do.
    Both gain over the table above, and the linear head, which sees no context, draws level with the three-way BCDCN.
    So BCDCN's lead over it in 36 epochs shows faster learning, and is no evidence that context helps.
  seeds: 5
  rows:
    Linear: [linear-mastodon]
    DARER, random word vectors: [darer-mastodon]
dailydialog:
  title: BiLSTM on DailyDialog
  note: >-
    Both rows keep the best of 20 epochs, where DARER's authors take 50. The development split, with 3 turns of disgust and 11 of
    fear, chooses among them poorly. With pretrained vectors and a correction for class priors, DARER does better:
    see [`dailydialog-tiny`](../model_cards/dailydialog-tiny.md).
  seeds: 2
  rows:
    BCDCN: [bcdcn-dailydialog, 48.6, 80.3]
    DARER, random word vectors: [darer-dailydialog]
bcdcn-ablations:
  title: BCDCN's ablations on Mastodon
  note: >-
    Beyond the noise: kernels generated from a window of turns beat every other convolution on acts, vanilla convolutions are
    the worst, and the position embedding does harm on both tasks. Channel interaction and learnt loss weights make no clear
    difference. The paper ran these on DailyDialog only.
  seeds: 5
  series: ablations
  compare: true
  rows:
    BCDCN: [bcdcn-mastodon]
    No position embedding: [bcdcn-mastodon config.position_embedding=false]
    No channel interaction: [bcdcn-mastodon config.channel_interaction=false]
    No dynamic weight: [bcdcn-mastodon config.convolution=lightweight]
    Vanilla convolution, k=3: ["bcdcn-mastodon config.convolution=vanilla config.kernel_sizes=[3,3,3]"]
    Vanilla convolution, k=3,5,7: [bcdcn-mastodon config.convolution=vanilla]
    Depth-wise convolution: [bcdcn-mastodon config.convolution=depthwise]
    Dynamic convolution (BDCN): ["bcdcn-mastodon config.context_windows=[1,1,1]"]
    Fixed loss weights: [bcdcn-mastodon config.uncertainty_weighting=false]
darer-ablations:
  title: DARER's ablations on Mastodon
  note: >-
    None of the published losses shows. The one difference beyond the noise goes the other way: acts are better without the
    speaker graph.
  seeds: 5
  series: ablations
  compare: true
  rows:
    DARER: [darer-mastodon-vectors, 59.6, 63.4]
    No label embeddings: [darer-mastodon-vectors config.label_embeddings=false, 56.8, 62.2]
    No constraint loss: [darer-mastodon-vectors config.constraint_loss=false, 56.2, 62.0]
    No speaker graph: [darer-mastodon-vectors config.speaker_graph=false, 57.4, 63.0]
    No dual-task graph: [darer-mastodon-vectors config.task_graph=false, 56.7, 61.7]
    No task LSTMs: [darer-mastodon-vectors config.task_lstms=false, 56.3, 61.5]
    No order in the speaker graph: [darer-mastodon-vectors config.temporal_speaker_graph=false, 58.2, 62.2]
    No order in the dual-task graph: [darer-mastodon-vectors config.temporal_task_graph=false, 57.2, 62.2]
darer-steps:
  title: DARER's steps on Mastodon
  note: No number of steps differs from the paper's 3 beyond the noise, not even none.
  seeds: 5
  series: ablations
  compare: true
  rows:
    T=3: [darer-mastodon-vectors, 59.6, 63.4]
    T=0: [darer-mastodon-vectors config.num_steps=0]
    T=1: [darer-mastodon-vectors config.num_steps=1]
    T=2: [darer-mastodon-vectors config.num_steps=2]
    T=4: [darer-mastodon-vectors config.num_steps=4]
    T=5: [darer-mastodon-vectors config.num_steps=5]
costs:
  title: DARER's Table 7, for our models
  note: >-
    Training on Mastodon with all cores, here 2 of an AMD EPYC (Zen 5). Memory is the whole process's, most of it the libraries
    and, for pretrained vectors, the encoder that they are read from. The authors give 2.50 M parameters, 2.20 s and 1,167 MB
    for DARER on a GPU. Of our parameters with pretrained vectors, 11.7 M are the frozen table.
  rows:
    Linear: [linear-mastodon]
    BDCN: ["bcdcn-mastodon config.context_windows=[1,1,1]"]
    BCDCN: [bcdcn-mastodon]
    DARER, random word vectors: [darer-mastodon]
    DARER, pretrained word vectors: [darer-mastodon-vectors]
transformers-mastodon:
  title: Transformers on Mastodon, at the papers' settings
  seeds: 3
  large: true
  rows:
    BERT + Linear: [linear-bert-mastodon, 60.6, 68.8]
    RoBERTa + Linear: [linear-roberta-mastodon, 57.8, 62.2]
    XLNet + Linear: [linear-xlnet-mastodon, 63.4, 65.1]
    BERT + DARER: [darer-bert-mastodon, 66.4, 72.7]
    RoBERTa + DARER: [darer-roberta-mastodon, 63.7, 69.8]
    XLNet + DARER: [darer-xlnet-mastodon, 68.7, 70.8]
    BERT, sentiment: ["linear-bert-mastodon config.act_labels=[]", 57.4]
    BERT, act: ["linear-bert-mastodon config.sentiment_labels=[]", null, 66.3]
    CDCN + BERT, sentiment: ["bcdcn-bert-mastodon config.act_labels=[]", 59.2]
    CDCN + BERT, act: ["bcdcn-bert-mastodon config.sentiment_labels=[]", null, 68.5]
    CDCN + DiaBERT, sentiment: ["bcdcn-diabert-mastodon config.act_labels=[]", 58.0]
    CDCN + DiaBERT, act: ["bcdcn-diabert-mastodon config.sentiment_labels=[]", null, 67.3]
    BCDCN + BERT: [bcdcn-bert-mastodon, 60.3, 69.9]
    BCDCN + DiaBERT: [bcdcn-diabert-mastodon, 59.5, 68.3]
transformers-dailydialog:
  title: Transformers on DailyDialog, at the paper's settings
  seeds: 3
  large: true
  rows:
    BERT, sentiment: ["linear-bert-dailydialog config.act_labels=[]", 50.8]
    BERT, act: ["linear-bert-dailydialog config.sentiment_labels=[]", null, 80.9]
    CDCN + BERT, sentiment: ["bcdcn-bert-dailydialog config.act_labels=[]", 52.3]
    CDCN + BERT, act: ["bcdcn-bert-dailydialog config.sentiment_labels=[]", null, 81.7]
    CDCN + DiaBERT, sentiment: ["bcdcn-diabert-dailydialog config.act_labels=[]", 53.0]
    CDCN + DiaBERT, act: ["bcdcn-diabert-dailydialog config.sentiment_labels=[]", null, 82.1]
    BCDCN + BERT: [bcdcn-bert-dailydialog, 52.9, 82.0]
    BCDCN + DiaBERT: [bcdcn-diabert-dailydialog, 54.4, 82.6]
dailydialog-ablations:
  title: BCDCN's Table 4, on DailyDialog
  seeds: 3
  large: true
  compare: true
  rows:
    BCDCN: [bcdcn-dailydialog, 48.6, 80.3]
    No position embedding: [bcdcn-dailydialog config.position_embedding=false, 47.3, 80.1]
    No channel interaction: [bcdcn-dailydialog config.channel_interaction=false, 47.5, 79.6]
    No dynamic weight: [bcdcn-dailydialog config.convolution=lightweight, 47.4, 79.7]
    Vanilla convolution, k=3: ["bcdcn-dailydialog config.convolution=vanilla config.kernel_sizes=[3,3,3]", 45.5, 78.8]
    Vanilla convolution, k=3,5,7: [bcdcn-dailydialog config.convolution=vanilla, 46.2, 79.2]
    Depth-wise convolution: [bcdcn-dailydialog config.convolution=depthwise, 47.2, 79.6]
    Dynamic convolution (BDCN): ["bcdcn-dailydialog config.context_windows=[1,1,1]", 48.1, 80.0]
    Fixed loss weights: [bcdcn-dailydialog config.uncertainty_weighting=false, 47.6, 79.9]
dailydialog-vectors:
  title: DARER with pretrained word vectors on DailyDialog
  seeds: 2
  large: true
  rows:
    DARER, pretrained word vectors: [darer-dailydialog-vectors, 53.4, 81.1]
windows-mastodon:
  title: BCDCN's sweep over k and m, on Mastodon's development split
  note: >-
    k is each layer's kernel size, and m the window of turns that a kernel is generated from. Any window of more than one turn
    gains 4 to 8 points on acts here; on the test split, BCDCN leads BDCN (m=1) by only 1 to 2. The size of the window or of the
    kernel makes no clear difference, and no setting does for sentiment. The paper's choice, 3,5,7 for both, has the best mean of
    the two tasks, within the noise of 108 turns. These rows have three sentiments.
  seeds: 3
  split: validation
  rows:
    k=3,3,3, m=1: ["bcdcn-mastodon config.kernel_sizes=[3,3,3] config.context_windows=[1,1,1]"]
    k=3,3,5, m=1: ["bcdcn-mastodon config.kernel_sizes=[3,3,5] config.context_windows=[1,1,1]"]
    k=3,5,7, m=1: ["bcdcn-mastodon config.kernel_sizes=[3,5,7] config.context_windows=[1,1,1]"]
    k=7,7,7, m=1: ["bcdcn-mastodon config.kernel_sizes=[7,7,7] config.context_windows=[1,1,1]"]
    k=3,5,7, m=3,3,3: ["bcdcn-mastodon config.context_windows=[3,3,3]"]
    k=3,5,7, m=3,3,5: ["bcdcn-mastodon config.context_windows=[3,3,5]"]
    k=3,5,7, m=3,5,7: ["bcdcn-mastodon config.context_windows=[3,5,7]"]
    k=3,5,7, m=7,7,7: ["bcdcn-mastodon config.context_windows=[7,7,7]"]
windows-dailydialog:
  title: BCDCN's sweep over k and m, on DailyDialog's development split
  seeds: 3
  large: true
  split: validation
  rows:
    k=3,3,3, m=1: ["bcdcn-dailydialog config.kernel_sizes=[3,3,3] config.context_windows=[1,1,1]"]
    k=3,3,5, m=1: ["bcdcn-dailydialog config.kernel_sizes=[3,3,5] config.context_windows=[1,1,1]"]
    k=3,5,7, m=1: ["bcdcn-dailydialog config.kernel_sizes=[3,5,7] config.context_windows=[1,1,1]"]
    k=7,7,7, m=1: ["bcdcn-dailydialog config.kernel_sizes=[7,7,7] config.context_windows=[1,1,1]"]
    k=3,5,7, m=3,3,3: ["bcdcn-dailydialog config.context_windows=[3,3,3]"]
    k=3,5,7, m=3,3,5: ["bcdcn-dailydialog config.context_windows=[3,3,5]"]
    k=3,5,7, m=3,5,7: ["bcdcn-dailydialog config.context_windows=[3,5,7]"]
    k=3,5,7, m=7,7,7: ["bcdcn-dailydialog config.context_windows=[7,7,7]"]
data-scale:
  title: BCDCN's Figure 4, on shares of DailyDialog
  seeds: 3
  large: true
  rows:
    BERT, 5%: ['bcdcn-bert-dailydialog data=[{"name":"dailydialog","repeat":0.05}]']
    BERT, 10%: ['bcdcn-bert-dailydialog data=[{"name":"dailydialog","repeat":0.1}]']
    BERT, 20%: ['bcdcn-bert-dailydialog data=[{"name":"dailydialog","repeat":0.2}]']
    BERT, 50%: ['bcdcn-bert-dailydialog data=[{"name":"dailydialog","repeat":0.5}]']
    BERT, 100%: [bcdcn-bert-dailydialog]
    DiaBERT, 5%: ['bcdcn-diabert-dailydialog data=[{"name":"dailydialog","repeat":0.05}]']
    DiaBERT, 10%: ['bcdcn-diabert-dailydialog data=[{"name":"dailydialog","repeat":0.1}]']
    DiaBERT, 20%: ['bcdcn-diabert-dailydialog data=[{"name":"dailydialog","repeat":0.2}]']
    DiaBERT, 50%: ['bcdcn-diabert-dailydialog data=[{"name":"dailydialog","repeat":0.5}]']
    DiaBERT, 100%: [bcdcn-diabert-dailydialog]
