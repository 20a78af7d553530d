"""Store a trained model as a bundled one: in float16 and, over a transformer, only what training changed.

python bundled/bundle.py runs/mastodon research/turntag_research/checkpoints/mastodon --rank 10
"""

import argparse
import shutil
from pathlib import Path

from turntag import BiLstmConfig
from turntag.inference.loading import load_model
from turntag.modeling.compact import save_compact

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("folder")
parser.add_argument("target", type=Path, help="the checkpoint's folder, which is replaced")
parser.add_argument("--rank", type=int, help="cut each encoder matrix's change to this rank (default: keep it in int8)")
options = parser.parse_args()

model, target = load_model(options.folder), options.target
if (target / "processor_config.json").exists():
    shutil.rmtree(target)
if isinstance(model.config.encoder_config, BiLstmConfig):
    model.half().save_pretrained(target)
    (target / "README.md").unlink()  # Its card is in model_cards/.
else:
    save_compact(model, target, options.rank)
print(f"{sum(file.stat().st_size for file in target.iterdir()) / 1e6:.1f} MB")
