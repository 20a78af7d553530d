"""Train one stage of `chat` or `tiny`. README.md beside this file gives the commands in order."""

import copy
from argparse import ArgumentParser
from operator import itemgetter
from pathlib import Path
from typing import Any

import torch
import yaml
from torch import Tensor, nn
from torch.nn import functional
from transformers import Trainer, TrainingArguments, set_seed
from transformers.trainer_utils import get_last_checkpoint

from bundled.chat.augment import NEGATIVE, Batches
from bundled.chat.examples import ACTS, HERE, SENTIMENTS, SIGNALS, Example, training_examples
from turntag.inference.loading import load_model
from turntag.modeling import HEADS
from turntag.modeling.signals import signal_loss


class Student(nn.Module):
    """A tagger with the loss that it learns by: its labels' probabilities, its signals, and the topic of each turn.

    Fine-tuning wears a turn's topic out of its vector, and taught tasks need it. So the vector is held near the one
    that the untrained sentence encoder gives.

    People hear disappointment in a support customer's words more readily than our labels do. So the loss takes
    `support_offset` off such a turn's negative logit, and the model learns to make that logit so much higher.
    """

    def __init__(self, tagger: Any, topic_weight: float, support_offset: float) -> None:
        super().__init__()
        self.tagger, self.topic_weight, self.support_offset = tagger, topic_weight, support_offset
        self.topic_share = 1 if torch.cuda.is_available() else 1 / 3  # Of the steps: it takes a second pass.
        if topic_weight:
            self.start = copy.deepcopy(tagger.encoder).requires_grad_(False)

    def forward(
        self, act: Tensor, sentiment: Tensor, signals: Tensor, support: Tensor, **inputs: Tensor
    ) -> dict[str, Tensor]:
        seen: dict[str, Any] = {}
        with self.tagger.encoder.register_forward_hook(
            lambda _, given, vectors: seen.update(given=given, vectors=vectors)
        ):
            outputs = self.tagger(**inputs)
        present = inputs["speaker_ids"] >= 0
        loss = functional.cross_entropy(outputs.act_logits[present], act)
        logits = outputs.sentiment_logits[present]
        logits[:, NEGATIVE] -= self.support_offset * support
        loss += 1.5 * functional.cross_entropy(logits, sentiment)
        if outputs.signal_logits is not None:
            loss += 8 * signal_loss(outputs.signal_logits[present], signals, torch.tensor(signals.numel()))
        if self.topic_weight and torch.rand(()) < self.topic_share:
            with torch.no_grad():
                topics = self.start.eval()(*seen["given"])
            loss += (
                self.topic_weight
                / self.topic_share
                * (1 - functional.cosine_similarity(seen["vectors"], topics).mean())
            )
        return {"loss": loss}


def build(stage: dict[str, Any], sources: dict[str, list[Example]]) -> Any:
    model_class, settings = (
        HEADS[stage["head"]],
        {"act_labels": ACTS, "sentiment_labels": SENTIMENTS, **stage["config"]},
    )
    if stage["encoder"] == "bilstm":
        dialogues = [example.texts for name in stage["shares"] for example in sources[name]]
        return model_class.from_bilstm(dialogues, **settings)
    model = model_class.from_encoder(
        stage["encoder"], signals=SIGNALS, normalize=True, pooling="attention", max_length=stage["window"], **settings
    )
    model.get_input_embeddings().requires_grad_(False)  # Words of languages that we have no data in keep their place.
    for layer in model.encoder.backbone.encoder.layer:
        layer.attention.self.dropout.p = 0  # With it, attention on a CPU takes a third of the time of a step.
    if not torch.cuda.is_available():
        model.encoder.backbone.set_attn_implementation("eager")  # The fused kernel's backward pass is slow in bf16.
    return model


def train(stage: dict[str, Any], seed: int, output: Path) -> None:
    set_seed(seed)
    sources = training_examples(stage.get("teacher_labels"), english=stage["config"].get("language") == "en")
    model = build(stage, sources)
    student = Student(model, stage.get("topic_weight", 0), stage.get("support_offset", 0))
    if "start" in stage:
        model.load_state_dict(load_model(stage["start"]).state_dict())
    if stage.get("frozen_encoder"):
        model.encoder.requires_grad_(False)
    if stage.get("half_depth"):
        del model.encoder.backbone.encoder.layer[1::2]
        model.config.encoder_config.num_hidden_layers //= 2
    groups: dict[float, list[Tensor]] = {}
    for name, weight in model.named_parameters():
        if weight.requires_grad:
            groups.setdefault(stage["learning_rate" if "backbone" in name else "head_learning_rate"], []).append(weight)
    optimizer = torch.optim.AdamW([{"params": weights, "lr": rate} for rate, weights in groups.items()], fused=True)
    (output / "run").mkdir(parents=True, exist_ok=True)
    args = TrainingArguments(
        str(output / "run"),
        num_train_epochs=1,
        per_device_train_batch_size=1,  # An item is a batch.
        warmup_steps=0.06,
        bf16=stage["encoder"] != "bilstm",
        use_cpu=not torch.cuda.is_available(),
        dataloader_num_workers=2 if torch.cuda.is_available() else 0,
        remove_unused_columns=False,
        save_strategy="no" if torch.cuda.is_available() else "steps",  # On a GPU a stage takes minutes.
        save_steps=0.125,
        save_total_limit=1,
        logging_steps=0.1,
        logging_nan_inf_filter=False,
        disable_tqdm=True,
        seed=seed,
    )
    batches = Batches(sources, stage["shares"], model.processor, stage["batch_turns"], stage["steps"], seed)
    Trainer(student, args, itemgetter(0), batches, optimizers=(optimizer, None)).train(
        get_last_checkpoint(args.output_dir)
    )
    model.save_pretrained(output)


if __name__ == "__main__":
    stages = yaml.safe_load((HERE / "stages.yaml").read_bytes())
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("stage", choices=stages)
    parser.add_argument("output", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--set", type=yaml.safe_load, default={}, help="changes, such as '{head: linear}'")
    options = parser.parse_args()
    train(stages[options.stage] | options.set, options.seed, options.output)
