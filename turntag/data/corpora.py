"""The named corpora: pinned files, downloaded once and checked."""

import os
from pathlib import Path
from typing import NamedTuple

from turntag.data.checksums import CHECKSUMS
from turntag.errors import InputError

HOST = "https://raw.githubusercontent.com"


class Corpus(NamedTuple):
    """All that turntag knows about a public corpus.

    Attributes:
        name: What `load_dialogues` calls it.
        address: Its folder at a pinned commit, below `HOST`.
        credit: Who made it.
        terms: Its terms of use, as a sentence for a model card.
        license: The Hub's id of its licence.
        protocol: How its papers average F1: `"macro"` or `"mastodon"`.
    """

    name: str
    address: str
    credit: str
    terms: str
    license: str
    protocol: str = "macro"

    @property
    def checksums(self) -> dict[str, str]:
        """The SHA-256 checksum of each file, by its name within the corpus."""
        lines = (line.split() for line in CHECKSUMS.splitlines())
        return {path.partition("/")[2]: checksum for checksum, path in lines if path.startswith(f"{self.name}/")}


_MASTODON = Corpus(
    "mastodon",
    "RaleLee/Co-GAT/39e20e4380d573194e61aec904014e0b3bba8973/dataset/mastodon",
    "Cerisara et al., COLING 2018",
    "Its repository is under GPL-3.0.",
    "gpl-3.0",
    "mastodon",
)
CORPORA = {
    corpus.name: corpus
    for corpus in (
        Corpus(
            "dailydialog",
            "Ls-Dai/Deep-Reinforcement-Learning-for-Dialogue-Generation-in-PyTorch"
            "/bae51b16e3e8c0ce4ffd70b75ecfc40fbeb8e7ee/data",
            "Li et al., IJCNLP 2017",
            "CC BY-NC-SA 4.0: **non-commercial use only**.",
            "cc-by-nc-sa-4.0",
        ),
        _MASTODON,
        _MASTODON._replace(
            name="mastodon-original",
            address="cerisara/DialogSentimentMastodon/a4d3c8a02866b40633e7ab76ae854599b51be10c/corpus",
        ),
        Corpus(
            "meld",
            "declare-lab/MELD/2d2011b409d3ca2d7e94460cd007d434b1d0a102/data/MELD",
            "Poria et al., ACL 2019",
            "GPL-3.0.",
            "gpl-3.0",
        ),
        Corpus(
            "mrda",
            "NathanDuran/MRDA-Corpus/58006b32d4e36ca518e365899924cd56035466a2/mrda_data",
            "Shriberg et al., SIGDIAL 2004, as prepared by Nathan Duran",
            "His repository is under GPL-3.0.",
            "gpl-3.0",
        ),
    )
}


def find_corpus(source: object) -> Corpus | None:
    """The corpus that a source names: by its name, as a folder of that name, or as one of its files or splits there."""
    if not isinstance(source, str | os.PathLike):
        return None
    parts = Path(source).parts
    for depth, name in enumerate(reversed(parts)):
        if corpus := CORPORA.get(name.lower()):
            below = "/".join(parts[len(parts) - depth :])
            if not below or any(file == below or file.startswith(f"{below}/") for file in corpus.checksums):
                return corpus
    return None


def fetch(corpus: str, name: str) -> Path:
    """Find a corpus's file in `TURNTAG_CORPORA` if that is set, and otherwise in the cache, downloading it once."""
    import pooch
    from huggingface_hub import constants

    checksum = CORPORA[corpus].checksums[name]
    local = os.environ.get("TURNTAG_CORPORA")
    path = (Path(local).expanduser() if local else Path(constants.HF_ASSETS_CACHE, "turntag")) / corpus / name
    if path.is_file() and pooch.file_hash(str(path)) == checksum:
        return path
    if local:
        fault = "has the wrong checksum" if path.is_file() else "is missing"
        raise InputError(f"{path} {fault}. Put the published file there, or unset TURNTAG_CORPORA to download it.")
    url = f"{HOST}/{CORPORA[corpus].address}/{name}"
    remedy = f"or save it as {corpus}/{name} in a folder and set TURNTAG_CORPORA to that folder"
    if constants.HF_HUB_OFFLINE:
        raise InputError(f"{url} is not cached and HF_HUB_OFFLINE is set. Unset it, {remedy}.")
    try:
        return Path(pooch.retrieve(url, checksum, fname=path.name, path=path.parent))
    except OSError as error:
        raise InputError(f"Could not download {url} ({type(error).__name__}). Try again, {remedy}.") from error
    except ValueError as error:
        raise InputError(f"The download of {url} has the wrong checksum. Try again, {remedy}.") from error
