"""Measures what reaches a model when invented people use Memoor. docs/design/performance.md defines the figures."""

import argparse
import json
import os
import statistics
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from chats import PersonalMemoor, memoor_of
from people import Person, Statement, read_person
from sets import Store, read_set

TURN_BUDGET = 1_500
CROWD_SIZE = 2_000
# A shorter note of the crowd could be found inside another text by chance.
SHORTEST_IN_CROWD = 31


@dataclass
class Scores:
    samples: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    misses: list[str] = field(default_factory=list)

    def count(self, **outcomes: bool) -> None:
        for name, outcome in outcomes.items():
            self.samples[name].append(100 if outcome else 0)

    def figures(self) -> dict[str, float]:
        return {name: round(statistics.fmean(self.samples[name]), 1) for name in sorted(self.samples)}


@dataclass(frozen=True)
class Answer:
    """What REST gives for a statement's question, once the statement is saved."""

    statement: Statement
    was_added: bool
    has_old: bool
    has_new: bool
    warns: bool

    def __str__(self) -> str:
        said = f"{self.statement.old.content!r}, then {self.statement.say!r}"
        return f"{said}: old given {self.has_old}, new given {self.has_new}, conflict listed {self.warns}"


def tokens_in(text: str) -> float:
    return sum(0.25 if letter.isascii() else 1 for letter in text)


def score_messages(memoor: PersonalMemoor, crowd: list[str], scores: Scores) -> None:
    person = memoor.person
    known = [*(fact.content for fact in person.facts), *crowd]
    scopes = dict.fromkeys([None, *(message.scope for message in person.messages)])
    standing = {scope: memoor.added_to("read", ["hi"], scope) for scope in scopes}
    scores.samples["standing_tokens"] += map(tokens_in, standing.values())
    for message in person.messages:
        before, after = memoor.play("read", message.turns, message.scope)
        scores.samples["tokens"].append(tokens_in(after))
        scores.count(over_budget=tokens_in(after) - tokens_in(before) > TURN_BUDGET)
        brought = [text for text in known if text in after and text not in before + standing[message.scope]]
        is_junk = [text not in message.needs | message.relevant for text in brought]
        for one in is_junk:
            scores.count(junk=one)
        if not message.needs:
            scores.count(quiet=not any(is_junk))
            continue
        lacking = sorted(text for text in message.needs if text not in after)
        scores.count(served=not lacking, **{f"served.{message.kind}": not lacking})
        if lacking:
            scores.misses.append(f"Not served: {message.turns[-1][:80]!r} lacks {lacking}")


def say_then_ask(memoor: PersonalMemoor, statements: list[Statement]) -> list[Answer]:
    """Saves every statement with no hint of what it is about, and only then asks the questions."""

    def place(statement: Statement) -> dict[str, str]:
        return {"scope": project} if (project := statement.old.project) else {}

    receipts = [memoor.call_as("write", "/v1/memory", {"content": one.say, **place(one)}) for one in statements]
    memoor.await_index()
    answers = []
    for statement, receipt in zip(statements, receipts):
        recall = memoor.call_as("read", "/v1/remember", {"query": statement.ask, **place(statement)})
        texts = {memory["content"] for memory in recall["memories"]}
        pair = {memoor.ids[statement.old], receipt["id"]}
        warns = any(pair.issubset(conflict["ids"]) for conflict in recall["conflicts"])
        was_added = receipt["outcome"] == "added"
        answers.append(Answer(statement, was_added, statement.old.content in texts, statement.say in texts, warns))
    return answers


def score_changes(memoor: PersonalMemoor, scores: Scores) -> None:
    for answer in say_then_ask(memoor, memoor.person.changes):
        change = answer.statement
        notes = memoor.added_to("read", [change.ask], change.old.project)
        for has_old, has_new in (answer.has_old, answer.has_new), (change.old.content in notes, change.say in notes):
            scores.count(informed=has_new, stale_alone=has_old and not has_new)
        is_current = answer.has_new and (answer.warns or not answer.has_old)
        scores.count(current=is_current)
        if not is_current:
            scores.misses.append(f"Not current: {answer}")


def score_both_true(memoor: PersonalMemoor, scores: Scores) -> None:
    for answer in say_then_ask(memoor, memoor.person.both_true):
        first = answer.statement.old
        stored = memoor.call(f"/v1/memory/{quote(memoor.ids[first], safe='')}")
        is_lost = not answer.was_added or (stored["status"], stored["content"]) != ("current", first.content)
        scores.count(false_alarms=answer.warns, lost=is_lost, still_given=answer.has_old)
        if answer.warns or is_lost:
            scores.misses.append(f"{'Lost' if is_lost else 'False alarm'}: {answer}")


def saved_texts(memoor: PersonalMemoor) -> set[str]:
    """Of the newest records and proposals."""
    pages = [memoor.call(f"/v1/memory?limit=1000&status={status}") for status in ("all", "pending")]
    return {memory["content"] for page in pages for memory in page["memories"]}


def score_commands(memoor: PersonalMemoor, scores: Scores) -> None:
    before = saved_texts(memoor)
    for command in memoor.person.commands:
        memoor.play("write", command.turns)
        after = saved_texts(memoor)
        saved, before = sorted(after - before), after
        if command.save:
            is_right = any(command.save.casefold() in text.casefold() for text in saved)
            scores.count(kept=is_right)
        else:
            is_right = not saved
            scores.count(false_saves=not is_right)
        if not is_right:
            scores.misses.append(f"{'Not kept' if command.save else 'False save'}: {command.turns[-1]!r} saved {saved}")


def crowd_of(stores: list[Store]) -> list[str]:
    texts = (record.content for store in stores for record in store.records)
    return [text for text in texts if len(text) >= SHORTEST_IN_CROWD][:CROWD_SIZE]


def measure_life(people: list[Person], crowd: list[str], folder: Path, settings: dict[str, str]) -> Scores:
    """In a crowd, only the messages are scored."""
    scores = Scores()
    for number, person in enumerate(people):
        with memoor_of(person, crowd, folder / f"{number}-changed", settings) as memoor:
            score_messages(memoor, crowd, scores)
            if not crowd:
                score_changes(memoor, scores)
        if not crowd:
            # A second vault, in which no fact has changed.
            with memoor_of(person, crowd, folder / f"{number}-unchanged", settings) as memoor:
                score_both_true(memoor, scores)
                score_commands(memoor, scores)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="such as build/memoor")
    parser.add_argument("people", type=Path, nargs="+", help="JSON files, each with one person")
    parser.add_argument("--crowd", type=Path, metavar="SET", help="a recall set whose records join each vault")
    parser.add_argument("--misses", action="store_true", help="list the misses before the figures")
    options = parser.parse_args()
    for path in filter(None, [options.program, options.crowd]):
        if not path.is_file():
            parser.error(f"there is no file {path}")
    os.environ["MEMOOR_BINARY"] = str(options.program.resolve())
    people = [read_person(path) for path in options.people]
    crowd = crowd_of(read_set(options.crowd)) if options.crowd else []
    with tempfile.TemporaryDirectory() as folder:
        scores = measure_life(people, crowd, Path(folder), {})
    for miss in scores.misses if options.misses else []:
        print(miss)
    print(json.dumps(scores.figures()))


if __name__ == "__main__":
    main()
