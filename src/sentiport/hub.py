"""A model that someone has put on the Hugging Face Hub."""

import logging
import re
from pathlib import Path

from sentiport.bundle import MANIFEST, Bundle
from sentiport.errors import SentiportError, first_line

log = logging.getLogger(__name__)


def is_name(model: str) -> bool:
    """Whether this is `owner/name[@revision]`, and no path through a folder that is here."""
    name = re.fullmatch(r"(\w[\w-]*)/\w[\w.-]*(@\w[\w.-]*)?", model, re.ASCII)
    return name is not None and not Path(name[1]).exists()


def download(name: str) -> Bundle:
    """The manifest, the files that it lists and the card, by way of Hugging Face's cache."""
    from huggingface_hub import constants, errors, hf_hub_download

    constants.HF_HUB_DISABLE_TELEMETRY = True  # Or requests would describe the user's other tools.
    log.info("No folder is named %s, so looking for it on the Hugging Face Hub.", name)
    repository, _, revision = name.partition("@")

    def fetch(file: str) -> bytes | None:
        nonlocal revision
        try:
            path = Path(hf_hub_download(repository, file, revision=revision or None))
        except Exception as error:  # Its HTTP library's errors come through as they are.
            if file != MANIFEST and isinstance(error, errors.EntryNotFoundError):
                return None
            absent = errors.RepositoryNotFoundError, errors.RemoteEntryNotFoundError
            cause = (
                "has no sentiport model of that name that you may read"
                if isinstance(error, absent)
                else f"did not give its {file} ({first_line(error)})"
            )
            raise SentiportError(
                f"There is no folder {name}, and the Hugging Face Hub {cause}. Check the name."
            ) from error
        revision = path.parent.name  # The manifest's commit, whatever is uploaded meanwhile.
        return path.read_bytes()

    return Bundle.read(name, fetch)
