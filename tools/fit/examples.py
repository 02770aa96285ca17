"""Reads the examples, and makes from them the vaults and questions that the networks learn from."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "examples"

# examples/README.md defines the labels. The orders are those of `TextRole` and `MessageKind` in src/search.
ROLES = ["who", "limit", "style", "setup", "rule", "state", "health", "money", "other", "reference"]
MESSAGE_KINDS = ["general", "personal", "self", "resume", "agenda"]
STATEMENT_KINDS = ["change", "plain"]

DAY = 86_400
# The day on which the people are asked.
NOW = int(datetime(2026, 12, 30, 12, tzinfo=UTC).timestamp())

type Person = dict[str, Any]
type Labelled = list[tuple[str, str]]


@dataclass(frozen=True)
class Record:
    content: str
    scope: str = "global"
    source: str = "chat"
    time: int = NOW


@dataclass(frozen=True)
class Question:
    text: str
    # Texts of records.
    needs: frozenset[str] = frozenset()
    relevant: frozenset[str] = frozenset()
    context: str = ""
    scope: str | None = None


@dataclass(frozen=True)
class Vault:
    # Vaults of one kind are scored together.
    kind: str
    records: list[Record]
    questions: list[Question]
    # The text of each record that outdates another, with that other's text.
    outdates: dict[str, str] = field(default_factory=dict)


def read_table(name: str) -> list[list[str]]:
    return [line.split("\t") for line in (FOLDER / f"{name}.tsv").read_text(encoding="utf-8").splitlines()]


def read_labelled(name: str) -> Labelled:
    return [(label, text) for label, text in read_table(name)]


def read_people() -> list[Person]:
    return [json.loads(path.read_text(encoding="utf-8")) for path in sorted(FOLDER.glob("people/*.json"))]


def read_recall_sets(folder: Path) -> list[Vault]:
    """The sets that `./dev bench` scores. Each store is a project."""
    vaults = []
    for path in sorted(folder.glob("recall-*.jsonl")):
        for line in path.read_text(encoding="utf-8").strip().split("\n"):
            store = json.loads(line)
            records = [
                Record(r["content"], "project:set", r["source"], int(datetime.fromisoformat(r["recorded_at"]).timestamp()))
                for r in store["records"]
            ]
            questions = [
                Question(q["query"], frozenset(records[at].content for at in q["relevant"]), scope="project:set")
                for q in store["questions"]
            ]
            vaults.append(Vault(path.stem, records, questions))
    return vaults


def role_examples(people: list[Person]) -> Labelled:
    return read_labelled("roles") + [(r["role"], r["content"]) for person in people for r in person["records"]]


def message_examples(people: list[Person]) -> Labelled:
    kinds = {"none": "general", "self": "self"} | dict.fromkeys(["direct", "task", "work", "keywords"], "personal")
    messages = [m for person in people for m in person["messages"] if m["kind"] in kinds]
    return read_labelled("messages") + [(kinds[m["kind"]], m["turns"][-1]) for m in messages]


def statement_examples(people: list[Person]) -> Labelled:
    examples = read_labelled("statements")
    for person in people:
        examples += [("change", change["say"]) for change in person["changes"]]
        examples += [("plain", addition["say"]) for addition in person["both_true"]]
        examples += [("plain", record["content"]) for record in person["records"][::3]]
    return examples


def own_vault(person: Person) -> Vault:
    texts = {r["key"]: r["content"] for r in person["records"]}
    records = [Record(r["content"], r["scope"], time=NOW - r["days_ago"] * DAY - 60) for r in person["records"]]
    questions = [
        Question(
            m["turns"][-1],
            frozenset(texts[key] for key in m["needs"]),
            frozenset(texts[key] for key in m["relevant"]),
            "\n".join(m["turns"][-3:-1]),
            m["scope"],
        )
        for m in person["messages"]
    ]
    return Vault("people", records, questions)


def changed_vault(person: Person, chance: random.Random) -> Vault:
    """With what the person said later. Each statement gets a random later date, so that being new shows nothing."""
    vault = own_vault(person)
    by_key = {r["key"]: record for r, record in zip(person["records"], vault.records, strict=True)}
    records, questions, outdates = list(vault.records), [], {}
    for kind in ("changes", "both_true"):
        for said in person[kind]:
            old = by_key[said["old"]]
            records.append(replace(old, content=said["say"], time=chance.randint(old.time + 1, NOW)))
            pair = frozenset({old.content, said["say"]})
            scope = old.scope if old.scope.startswith("project:") else None
            questions.append(Question(said["ask"], pair if kind == "changes" else pair - {said["say"]}, pair, scope=scope))
            if kind == "changes":
                outdates[said["say"]] = old.content
    return Vault("changes", records, questions, outdates)


def small_vaults(vault: Vault, chance: random.Random) -> Iterator[Vault]:
    """What a new user has: a few records, which answer only some of the questions."""
    answered = [question for question in vault.questions if question.needs]
    for size in (1, 2, 4, 10, 25):
        asked = chance.sample(answered, size)
        kept = {text for question in asked for text in question.needs}
        kept |= {record.content for record in chance.sample(vault.records, size - 1)}
        others = chance.sample(vault.questions, min(2 + 2 * size, 30))
        records = [record for record in vault.records if record.content in kept]
        yield replace(vault, kind="small", records=records, questions=asked + others)


def crowded_vault(vault: Vault, notes: list[str], questions: list[Question]) -> Vault:
    """With a folder of reference notes, and some questions about those."""
    crowd = [Record(text, source="notes", time=NOW - (30 + number % 500) * DAY) for number, text in enumerate(notes)]
    held = set(notes)
    return Vault("crowded", vault.records + crowd, vault.questions + [q for q in questions if q.needs <= held])


def in_any_scope(vault: Vault, chance: random.Random) -> Vault:
    """The people ask about a project only inside it, and about their lives only outside. Real people do not."""
    projects = sorted({r.scope for r in vault.records if r.scope.startswith("project:")})

    def moved(question: Question) -> Question:
        if question.scope:
            return replace(question, scope=None) if chance.random() < 0.3 else question
        return replace(question, scope=chance.choice(projects)) if projects and chance.random() < 0.12 else question

    return replace(vault, questions=[moved(question) for question in vault.questions])


def association_vaults(people: list[Person], chance: random.Random) -> list[Vault]:
    """The people's vaults, and the single lines of needs.tsv in groups that serve as vaults."""
    vaults = []
    for person in people:
        changed = changed_vault(person, chance)
        own = own_vault(person)
        vaults += [own, changed]
    lines = read_table("needs")
    chance.shuffle(lines)
    for start in range(0, len(lines), 100):
        group = lines[start : start + 100]
        records = [Record(text) for line in group for text in line[1:]]
        vaults.append(Vault("needs", records, [Question(line[0], frozenset(line[1:])) for line in group]))
    return vaults
