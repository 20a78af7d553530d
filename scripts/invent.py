"""Write unlabelled dialogues that resemble a corpus's training split, for a teacher to label and a student to learn.

GPT-2 is tuned briefly on the dialogues and then sampled. A turn that it merely copies is left out.

    python scripts/invent.py mastodon chat-examples --turns 12000 --output runs/invented.jsonl
"""

import argparse
import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache, Trainer, TrainingArguments, set_seed

from turntag.training.mixture import Source

GENERATOR, REVISION = "openai-community/gpt2", "607a30d783dfa663caf39e06633721c8d4cfcd7e"
LENGTH = 80  # Tokens of a training block, and of an invented dialogue.


def tune(model, tokenizer, dialogues: list[list[str]], bf16: bool) -> None:
    texts = [tokenizer.eos_token + "".join(f"{text}\n" for text in turns) for turns in dialogues]
    ids = list(chain(*tokenizer(texts)["input_ids"]))
    blocks = [ids[start : start + LENGTH] for start in range(0, len(ids) - LENGTH, LENGTH)]
    with TemporaryDirectory() as folder:
        args = TrainingArguments(
            folder,
            num_train_epochs=2,
            learning_rate=2e-4,
            save_strategy="no",
            bf16=bf16,
            use_cpu=model.device.type == "cpu",
        )
        Trainer(model, args, train_dataset=[{"input_ids": block, "labels": block} for block in blocks]).train()


@torch.inference_mode()
def sample(model, tokenizer) -> Iterator[list[str]]:
    """Dialogues without end. `generate` would draw among all tokens, which on a CPU costs more than the model."""
    while True:
        rows, cache = torch.full((128, 1), tokenizer.eos_token_id, device=model.device), DynamicCache()
        for _ in range(LENGTH):
            logits, tokens = model(rows[:, -1:], past_key_values=cache).logits[:, -1].float().topk(200)
            rows = torch.cat([rows, tokens.gather(1, logits.softmax(-1).multinomial(1))], dim=1)
        for text in tokenizer.batch_decode(rows, clean_up_tokenization_spaces=False):
            for dialogue in text.split(tokenizer.eos_token):
                yield dialogue.split("\n")[:-1]  # The last line is unfinished or empty.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="+", help="what a recipe's data may name")
    parser.add_argument("--turns", type=int, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--bf16", action="store_true")
    options = parser.parse_args()
    options.output.parent.mkdir(parents=True, exist_ok=True)
    with options.output.open("x", encoding="utf-8") as file:
        set_seed(0)
        real = [[turn["text"] for turn in turns] for name in options.data for turns in Source(name).read("train")]
        tokenizer = AutoTokenizer.from_pretrained(GENERATOR, revision=REVISION)
        model = AutoModelForCausalLM.from_pretrained(GENERATOR, revision=REVISION)
        tune(
            model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu"),
            tokenizer,
            real,
            options.bf16,
        )
        known, wanted = {"", *chain(*real)}, options.turns
        for turns in sample(model.to(torch.bfloat16 if options.bf16 else torch.float32).eval(), tokenizer):
            if new := [text for text in turns if text.strip() not in known]:
                print(json.dumps({"turns": [{"text": text} for text in new]}), file=file, flush=True)
            if (wanted := wanted - len(new)) <= 0:
                return


if __name__ == "__main__":
    main()
