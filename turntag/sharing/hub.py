"""Uploading a checkpoint, and nothing that lies beside it."""

import logging
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import httpx, validate_repo_id
from transformers import AutoConfig

from turntag.configuration import TurntagConfig
from turntag.errors import InputError
from turntag.sharing.card import PLACEHOLDER, card_to_upload, parse_card
from turntag.sharing.saving import model_files, stale_weights

logger = logging.getLogger("turntag")

_REMEDIES = {
    401: "The Hub did not accept a token. Log in with `hf auth login`, or set HF_TOKEN.",
    403: "The token may not write there. Use a token with write access, and a namespace that is yours.",
    404: "The Hub has no such repository, namespace or branch. Check the spelling of user/name.",
}


@contextmanager
def hub_errors(repo_id: str) -> Iterator[None]:
    """Turn the Hub's refusals into one message each."""
    try:
        yield
    except HfHubHTTPError as error:
        status = error.response.status_code
        remedy = _REMEDIES.get(status, f"The Hub answered with status {status}. {error.server_message or ''}")
        raise InputError(f"{repo_id}: cannot push. {remedy}") from error
    except HFValidationError as error:
        raise InputError(f"{repo_id}: cannot push. {error}") from error
    except (OfflineModeIsEnabled, httpx.TransportError) as error:
        raise InputError(f"{repo_id}: cannot reach the Hub. Check the connection and HF_HUB_OFFLINE.") from error


def push_folder(
    folder: str | PathLike,
    repo_id: str,
    *,
    private: bool | None = None,
    token: str | bool | None = None,
    revision: str | None = None,
    commit_message: str | None = None,
    commit_description: str | None = None,
    create_pr: bool = False,
    tags: str | Iterable[str] | None = None,
    blocking: bool = True,
) -> Any:
    """Upload a saved model's weights, config, processor and card in one commit, and return the repository's address.

    Args:
        private: A new repository is private unless this is `False`. One that exists keeps its visibility.
        revision: The branch to commit to, which is created if need be.
        create_pr: Whether to open a pull request in place of committing.
        tags: Tags to add to the card.
        blocking: If false, a copy of the files goes up in the background, and the result is a `Future` of the address.
    """
    folder, names = Path(folder), model_files(folder)
    card = card_to_upload(_config(folder), folder, tags)
    api = HfApi(token=token)
    with hub_errors(repo_id):
        validate_repo_id(repo_id)
        _validate(card, repo_id)
        repo = api.create_repo(repo_id, private=private is not False, exist_ok=True)
        if revision and revision != "main" and not revision.startswith("refs/pr/"):
            api.create_branch(repo.repo_id, branch=revision, exist_ok=True)

    def commit(source: Path) -> str:
        with hub_errors(repo_id):
            stale = stale_weights(api.list_repo_files(repo.repo_id, revision=revision), names)
            api.create_commit(
                repo.repo_id,
                [
                    *(CommitOperationAdd(name, source / name) for name in names),
                    CommitOperationAdd("README.md", card.replace(PLACEHOLDER, repo.repo_id).encode()),
                    *map(CommitOperationDelete, stale),
                ],
                commit_message=commit_message or "Upload model",
                commit_description=commit_description,
                revision=revision,
                create_pr=create_pr,
            )
        return str(repo)

    if blocking:
        return commit(folder)
    copy = TemporaryDirectory()
    for name in names:
        shutil.copyfile(folder / name, Path(copy.name, name))

    def finish(future: Future[str]) -> None:
        copy.cleanup()
        if error := future.exception():  # Nobody may ever ask for the result.
            logger.error("%s", error)

    future = api.run_as_future(commit, Path(copy.name))
    future.add_done_callback(finish)
    return future


def _config(folder: Path) -> TurntagConfig:
    from turntag.modeling.pretrained import loading  # Importing the models registers their configs.

    with loading(folder, "checkpoint"):
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if not isinstance(config, TurntagConfig):
        raise InputError(f"{folder} holds a {config.model_type} model, not a turntag model.")
    return config


def _validate(text: str, repo_id: str) -> None:
    """Ask whether the Hub takes the card, before there is a repository that a refusal would leave empty."""
    card = parse_card(text)
    try:
        card.validate()
    except ValueError as error:
        raise InputError(f"{repo_id}: cannot push. The Hub refuses the model card's metadata: {error}") from error
