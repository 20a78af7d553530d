"""Average a stage's runs, calibrate the result on our held-out labels, and note its languages and its data.

python -m bundled.chat.finish RUN... OUTPUT [--offsets NEGATIVE NEUTRAL POSITIVE]
"""

from argparse import ArgumentParser

import numpy as np

from bundled.chat.corpora import CORPORA
from bundled.chat.examples import held_out, is_english
from turntag import DialogueTaggingPipeline
from turntag.training.averaging import average_models
from turntag.training.calibration import fit_temperature

# Those that the card of paraphrase-multilingual-MiniLM-L12-v2 lists.
LANGUAGES = """ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nb nl
pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"""

parser = ArgumentParser(description=__doc__)
parser.add_argument("runs", nargs="+")
parser.add_argument("output")
parser.add_argument("--offsets", type=float, nargs=3, default=[0.0] * 3, help="what to add to each sentiment's logit")
options = parser.parse_args()

tagger = DialogueTaggingPipeline(average_models(options.runs))
config = tagger.model.config
language, config.language = config.language, None
config.temperatures = {}
config.logit_offsets = {"sentiment": options.offsets}
# A model of one language is calibrated on that one.
dialogues = [dialogue["turns"] for dialogue in held_out() if not language or is_english(dialogue)]
tagged = [turn for turns in tagger(dialogues, probabilities=True) for turn in turns]
for task, names in config.labels.items():
    logits = np.log([list(turn[f"{task}_probabilities"].values()) for turn in tagged])
    gold = np.array([names.index(turn[task]) for turns in dialogues for turn in turns])
    config.temperatures[task] = round(fit_temperature(logits, gold), 3)
config.language = language or LANGUAGES.split()
config.provenance.pop("earlier_data", None)
config.provenance["data"] = [*sorted(CORPORA.keys() - {"multiwoz-zh"}), "turntag-examples"]
tagger.save_pretrained(options.output)
print(config.temperatures)
