"""The model card of a model that a user trained."""

import logging
from collections.abc import Mapping, Sequence, Sized
from dataclasses import replace
from pathlib import Path

from sentiport import metrics
from sentiport.bundle import Bundle
from sentiport.runtime.model import Model
from sentiport.schema import Example
from sentiport.version import __version__

log = logging.getLogger(__name__)


def resource_facts(
    source: Sized, target: Sized, vector_file: Path | None, seed: int
) -> dict[str, str]:
    return {
        "Labelled source texts": f"{len(source):,}",
        "Unlabelled target texts": f"{len(target):,}",
        "Word vectors": vector_file.name if vector_file else "from the starter model",
        "Seed": str(seed),
    }


def with_card(bundle: Bundle, facts: Mapping[str, object], held_out: Sequence[Example]) -> Model:
    scores = metrics.score(held_out, Model(bundle).predict(e.text for e in held_out))
    summary = ", ".join(f"{name} {value:.1f}" for name, value in scores.items())
    log.info("On %d held-out labelled texts: %s", len(held_out), summary)
    findings = [
        f"Scores on {len(held_out):,} held-out labelled texts, in percent: {summary}",
        "",
        "The held-out texts chose the weights and come from the labels' own domain, so expect",
        "lower scores elsewhere. `sentiport evaluate` measures the model on other labels.",
    ]
    return Model(replace(bundle, card=card_of(bundle, facts, findings)))


def card_of(bundle: Bundle, facts: Mapping[str, object], findings: Sequence[str]) -> str:
    lines = [
        f"# A sentiport model ({bundle.method})",
        "",
        f"Trained with sentiport {__version__}. Use it with `--model FOLDER` or `sentiport.load`.",
        "",
        *(f"- {name}: {value}" for name, value in facts.items()),
        "",
        *findings,
    ]
    return "\n".join(lines) + "\n"
