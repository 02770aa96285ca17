"""Talks to probe.cpp, so that the fit sees the very terms, vectors and signals that the program does."""

import json
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from examples import NOW, Question, Vault

Array = Any


@dataclass(frozen=True)
class Observations:
    """The inputs that one network got. Questions and records are numbered as in the vault."""

    names: list[str]
    question: Array
    subject: Array
    other: Array
    inputs: Array


class Probe:
    def __init__(self, program: Path, folder: Path) -> None:
        self.folder = folder
        self.process = subprocess.Popen([program, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.terms: dict[str, list[str]] = {}
        self.known: dict[str, Array] = {}
        reply = self.call({"texts": ["a"]})
        self.model: str = reply["model"]
        self.centre: Array = np.array(reply["centre"], np.float32)

    def call(self, request: dict[str, Any]) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def vectors(self, texts: list[str]) -> Array:
        """Also puts the texts' terms in `terms`."""
        if new := [text for text in dict.fromkeys(texts) if text not in self.known]:
            self.terms.update(zip(new, self.call({"texts": new})["terms"], strict=True))
            vectors = np.fromfile(self.folder / "vectors.f32", np.float32).reshape(len(new), -1)
            self.known.update(zip(new, vectors, strict=True))
        return np.array([self.known[text] for text in texts])

    def observe(self, weights: str, vault: Vault, *, portable: bool = False) -> dict[str, Observations]:
        """Loads the vault into an engine with these weights, and asks its questions.

        With `portable`, the engine takes the vectors for those of some other model.
        """
        projects = {record.scope for record in vault.records if record.scope.startswith("project:")}

        def request_for(question: Question) -> dict[str, Any]:
            unnamed = [scope for scope in projects if scope.removeprefix("project:") not in question.text.casefold()]
            return {
                "text": question.text,
                "context": question.context,
                "scopes": [question.scope, "user", "global"] if question.scope else [],
                "lowered": [] if question.scope else unnamed,
            }

        (self.folder / "weights").write_text(weights, encoding="utf-8")
        reply = self.call(
            {
                "weights": str(self.folder / "weights"),
                "portable": portable,
                "now": NOW,
                "records": [asdict(record) for record in vault.records],
                "questions": [request_for(question) for question in vault.questions],
            }
        )
        found = {}
        for network, names in reply["signals"].items():
            rows = np.fromfile(self.folder / f"{network}.f32", np.float32).reshape(-1, 3 + len(names))
            question, subject, other = rows[:, :3].astype(int).T
            found[network] = Observations(names, question, subject, other, rows[:, 3:])
        return found
