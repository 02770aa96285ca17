"""One person's Memoor, with its gateway in front of a stand-in for a chat model."""

import html
import json
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, time, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from queue import SimpleQueue
from typing import Any
from urllib.parse import quote

from people import Fact, Person
from systems import BATCH, Memoor

ROLES = ("read", "write")
COMPLETION = json.dumps({"choices": [{"index": 0, "message": {"role": "assistant", "content": "ok"}}]}).encode()


def text_of(message: dict[str, Any]) -> str:
    content = message["content"]
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content)


class StandInModel(HTTPServer):
    """Answers every chat with "ok", and queues the texts of the messages that it was sent."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), CompletionHandler)
        self.received: SimpleQueue[list[str]] = SimpleQueue()


class CompletionHandler(BaseHTTPRequestHandler):
    server: StandInModel

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.received.put([text_of(message) for message in request["messages"]])
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(COMPLETION)))
        self.end_headers()
        self.wfile.write(COMPLETION)


class PersonalMemoor(Memoor):
    """`call` is the owner, and `call_as` a client with one of `ROLES`."""

    # A note's label may name its writer, so this name counts towards `tokens`.
    owner = "life-owner"

    def __init__(self, folder: Path, settings: dict[str, str], person: Person, model: StandInModel) -> None:
        self.person = person
        self.model = model
        self.ids: dict[Fact, str] = {}
        super().__init__(folder, {**settings, "backend.base": f"http://127.0.0.1:{model.server_port}/v1"})

    def command(self, port: int) -> list[str]:
        return [*super().command(port), "--gateway"]

    def environment(self) -> dict[str, str]:
        return {**super().environment(), "TZ": self.person.zone.key}

    def start(self) -> None:
        super().start()
        self.tokens = {
            role: self.call("/v1/clients", {"name": f"life-{role}", "role": role})["token"] for role in ROLES
        }

    def call_as(self, role: str, path: str, body: object) -> Any:
        return self.call(path, body, {"Authorization": f"Bearer {self.tokens[role]}"})

    def fill(self, crowd: list[str]) -> None:
        """Saves the person's facts, spread over their waking hours, and then the crowd as older notes."""
        morning = datetime.combine(datetime.now(self.person.zone), time(7), self.person.zone)

        def dated(content: str, source: str, age: timedelta) -> dict[str, str]:
            return {"content": content, "source": source, "recorded_at": (morning - age).isoformat()}

        def save(memories: list[dict[str, str]]) -> Iterator[str]:
            for start in range(0, len(memories), BATCH):
                batch = {"memories": memories[start : start + BATCH], "on_similar": "keep"}
                yield from (receipt["id"] for receipt in self.call("/v1/memory/batch", batch)["results"])

        own = [
            dated(fact.content, "said in chat", timedelta(days=fact.days_ago, minutes=-(37 * at % 900)))
            | {"scope": fact.scope}
            for at, fact in enumerate(self.person.facts)
        ]
        self.ids = dict(zip(self.person.facts, save(own), strict=True))
        list(save([dated(text, "reading notes", timedelta(days=30 + at % BATCH)) for at, text in enumerate(crowd)]))
        self.await_index()

    def added_to(self, role: str, turns: list[str], scope: str | None) -> str:
        """Sends one request of a chat. Gives all that the model got besides the turns."""
        messages = [{"role": "assistant" if at % 2 else "user", "content": turn} for at, turn in enumerate(turns)]
        prefix = f"/s/{quote(scope)}" if scope else ""
        self.call_as(role, f"{prefix}/v1/chat/completions", {"model": "any", "messages": messages})
        received = self.model.received.get_nowait()
        first = len(received) - len(turns)
        for at, turn in enumerate(turns, first):
            text = received[at]
            received[at] = text[len(turn) :] if text.startswith(turn) else text.removesuffix(turn)
        return html.unescape("\n".join(received)).strip()

    def play(self, role: str, turns: list[str], scope: str | None = None) -> tuple[str, str]:
        """Plays a chat as a client would. Gives what had been added before its last turn, and with it."""
        before = after = ""
        for length in range(1, len(turns) + 1, 2):
            before, after = after, self.added_to(role, turns[:length], scope)
        return before, after


@contextmanager
def memoor_of(person: Person, crowd: list[str], folder: Path, settings: dict[str, str]) -> Iterator[PersonalMemoor]:
    with ExitStack() as running:
        model = running.enter_context(StandInModel())
        threading.Thread(target=model.serve_forever, daemon=True).start()
        running.callback(model.shutdown)
        memoor = PersonalMemoor(folder, settings, person, model)
        memoor.start()
        running.callback(memoor.stop)
        memoor.fill(crowd)
        yield memoor
