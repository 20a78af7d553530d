"""Fine-tune a tagger on your own labels. Copy this file and change what you like.

python scripts/finetune.py --data labelled.csv --output_dir my-model
torchrun --nproc-per-node 2 scripts/finetune.py --data labelled.csv --output_dir my-model --bf16
"""

from transformers import HfArgumentParser, set_seed

import turntag

parser = HfArgumentParser(turntag.DialogueTrainingArguments, description=__doc__)
parser.add_argument("--data", required=True, help="a file of labelled dialogues, a Hub dataset or a corpus name")
parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
args, options = parser.parse_args_into_dataclasses()

data = turntag.load_dialogues(options.data)
training, development = (data["train"], data.get("validation")) if isinstance(data, dict) else (data, None)
labels = turntag.labels_of(training, development or [])
set_seed(args.seed)
model = turntag.DarerForDialogueTagging.from_encoder(options.encoder, pooling="mean", **labels)

# Without development data, the Trainer holds out a tenth of the dialogues.
trainer = turntag.DialogueTrainer(model, args, train_dataset=training, eval_dataset=development)
trainer.train(args.resume_from_checkpoint)
trainer.save_model()
