"""Reads the invented people of `life-*.json`. docs/design/performance.md has the format."""

import json
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class Fact:
    content: str
    scope: str
    days_ago: int

    @property
    def project(self) -> str | None:
        return self.scope if self.scope.startswith("project:") else None


@dataclass(frozen=True)
class Message:
    kind: str
    scope: str | None
    # The user and the assistant take turns, and the user has the last one.
    turns: list[str]
    # The texts that an answer depends on, and those that do no harm.
    needs: frozenset[str]
    relevant: frozenset[str]


@dataclass(frozen=True)
class Statement:
    """Something said later on the subject of a fact, and a question about that subject."""

    old: Fact
    say: str
    ask: str


@dataclass(frozen=True)
class Command:
    turns: list[str]
    # Words that the saved text must hold. Nothing if the message only sounds like a request to remember.
    save: str | None


@dataclass(frozen=True)
class Person:
    zone: ZoneInfo
    facts: list[Fact]
    messages: list[Message]
    changes: list[Statement]
    both_true: list[Statement]
    commands: list[Command]


def parse_person(text: str) -> Person:
    data = json.loads(text)
    facts = {one["key"]: Fact(one["content"], one["scope"], one["days_ago"]) for one in data["records"]}

    def texts(keys: list[str]) -> frozenset[str]:
        return frozenset(facts[key].content for key in keys)

    def statements(name: str) -> list[Statement]:
        return [Statement(facts[one["old"]], one["say"], one["ask"]) for one in data[name]]

    return Person(
        ZoneInfo(data["zone"]),
        list(facts.values()),
        [
            Message(one["kind"], one["scope"], one["turns"], texts(one["needs"]), texts(one["relevant"]))
            for one in data["messages"]
        ],
        statements("changes"),
        statements("both_true"),
        [Command(one["turns"], one["save"]) for one in data["commands"]],
    )


def read_person(path: Path) -> Person:
    try:
        return parse_person(path.read_text(encoding="utf-8"))
    except KeyError as error:
        raise SystemExit(f"{path} lacks a member, or names an unknown record or time zone: {error}") from error
    except (OSError, TypeError, ValueError) as error:
        raise SystemExit(f"{path} cannot be read as a person: {error}") from error
