"""How the Trainer saves, loads and shares a tagger, whatever it is wrapped in."""

from pathlib import Path
from typing import Any

from safetensors import safe_open
from safetensors.torch import load_file, save_file
from transformers.utils import SAFE_WEIGHTS_NAME

from turntag.errors import require
from turntag.modeling import TaggerModel
from turntag.modeling.tagger import unwrap
from turntag.sharing.card import describe, write_card
from turntag.sharing.hub import push_folder
from turntag.training.arguments import DialogueTrainingArguments
from turntag.training.folder import FINISHED, exclusive, is_finished
from turntag.training.parameters import has_adapters
from turntag.training.provenance import check_same_run
from turntag.training.resumable import ResumableTrainer

_UNMERGED = "unmerged.safetensors"


class SavingTrainer(ResumableTrainer):
    """Every folder that it saves is an ordinary model, with any adapters merged in."""

    args: DialogueTrainingArguments
    _saved_to: frozenset[Path] = frozenset()

    @property
    def tagger(self) -> TaggerModel:
        """`model` without the wrappers of PEFT, `torch.compile` and distributed training."""
        return unwrap(self.model)

    def _save(self, output_dir: str | None = None, state_dict: dict | None = None) -> None:
        """`state_dict` holds the weights that FSDP or ZeRO-3 has gathered from all processes."""
        if not self.args.should_save:
            return
        folder = Path(output_dir or self.args.output_dir or "").resolve()
        with exclusive(folder, needed=not self.is_in_train):
            may_replace = self.is_in_train or self.args.overwrite or folder in self._saved_to | self._trained_in
            require(may_replace or not is_finished(folder), FINISHED.format(folder))
            self.tagger.save_pretrained(folder, state_dict=state_dict)
        self._saved_to |= {folder}
        if self.is_in_train and has_adapters(self.tagger):  # Resuming needs them apart from the layers that they adapt.
            weights = self.tagger.named_parameters()
            apart = {name: value.detach() for name, value in weights if value.requires_grad or ".base_layer." in name}
            save_file(apart, folder / _UNMERGED)

    def _load_from_checkpoint(self, resume_from_checkpoint: str, model: Any = None) -> None:
        if self._is_sharded:
            return super()._load_from_checkpoint(resume_from_checkpoint, model)
        folder, adapted = Path(resume_from_checkpoint), has_adapters(self.tagger)
        check_same_run(folder, self.tagger.config)
        require(adapted == (folder / _UNMERGED).exists(), f"{folder} belongs to a run with other adapters.")
        weights = load_file(folder / (_UNMERGED if adapted else SAFE_WEIGHTS_NAME))
        unknown = self.tagger.load_state_dict(weights, strict=not adapted).unexpected_keys
        require(not unknown, f"{folder} belongs to a run with other adapters.")

    def _load_best_model(self) -> None:
        if self._is_sharded:
            return super()._load_best_model()
        name = _UNMERGED if has_adapters(self.tagger) else SAFE_WEIGHTS_NAME
        frozen = {key for key, weight in self.tagger.named_parameters() if not weight.requires_grad}
        with safe_open(Path(str(self.state.best_model_checkpoint), name), "pt") as file:  # A word table stays unread.
            self.tagger.load_state_dict({key: file.get_tensor(key) for key in set(file.keys()) - frozen}, strict=False)

    def create_model_card(self, **fields: Any) -> None:  # type: ignore[override]
        """Write the card now, with fields such as `license`, `language` and `tags`. Later saves keep them."""
        describe(self.tagger.config, **fields)
        if self.is_world_process_zero():
            write_card(self.tagger.config, Path(self.args.output_dir or ""))

    def init_hf_repo(self, *args: Any, **kwargs: Any) -> None:
        """The repository is made at the first push."""

    def push_to_hub(  # type: ignore[override]
        self,
        commit_message: str | None = "End of training",
        blocking: bool = True,
        token: str | None = None,
        revision: str | None = None,
        private: bool | None = None,
        *,
        commit_description: str | None = None,
        create_pr: bool = False,
        **fields: Any,
    ) -> Any:
        """Save the model and upload it to `hub_model_id`, privately unless `hub_private_repo=False`.

        Args:
            fields: Those of `create_model_card`.

        Returns:
            The repository's address or, without `blocking`, a `Future` of it.
        """
        args = self.args
        self.callback_handler.on_push_begin(args, self.state, self.control)
        describe(self.tagger.config, **fields)
        self.save_model(_internal_call=True)
        if not self.is_world_process_zero():
            return None
        folder = Path(args.output_dir or "").resolve()
        return push_folder(
            folder,
            args.hub_model_id or folder.name,
            private=args.hub_private_repo if private is None else private,
            token=args.hub_token if token is None else token,
            revision=revision or args.hub_revision,
            commit_message=commit_message,
            commit_description=commit_description,
            create_pr=create_pr,
            tags=self.tagger.model_tags,
            blocking=blocking,
        )
