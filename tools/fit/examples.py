"""Reads the examples, and makes from them the vaults and questions that the networks learn from."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import batched
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "examples"

# examples/README.md defines the labels. The orders are those of `TextRole` and `MessageKind` in src/search.
ROLES = ["who", "limit", "style", "setup", "rule", "state", "health", "money", "other", "reference"]
MESSAGE_KINDS = ["general", "personal", "self", "resume", "agenda"]
STATEMENT_KINDS = ["change", "plain"]
REQUEST_KINDS = ["with_fact", "of_earlier_turn", "none"]

PAIRS_IN_A_BLOCK = 30
DAY = 86_400
# The day on which the people are asked.
NOW = int(datetime(2026, 12, 30, 12, tzinfo=UTC).timestamp())

Person = dict[str, Any]
Labelled = list[tuple[str, str]]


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
    is_about_a_time: bool = False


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


def read_pairs(chance: random.Random) -> list[Person]:
    """Each block of pairs.tsv, as a person who has only older facts and later statements."""
    people = []
    for block in batched(read_table("pairs"), PAIRS_IN_A_BLOCK):
        person: Person = {"records": [], "messages": [], "changes": [], "both_true": []}
        for number, (label, older, newer, question) in enumerate(block):
            age = chance.randint(20, 400)
            person["records"].append({"key": number, "content": older, "scope": "global", "days_ago": age})
            said = {"old": number, "say": newer, "ask": question}
            person["changes" if label == "change" else "both_true"].append(said)
        people.append(person)
    return people


def read_recall_sets(folder: Path) -> list[Vault]:
    """The sets that `./dev bench` scores. Each store is a project."""
    vaults = []
    for path in sorted(folder.glob("recall-*.jsonl")):
        for line in path.read_text(encoding="utf-8").strip().split("\n"):
            store = json.loads(line)
            records = [
                Record(
                    r["content"], "project:set", r["source"], int(datetime.fromisoformat(r["recorded_at"]).timestamp())
                )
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
    # Limits and conventions are full of negations, and announce no change.
    lasting = [("plain", text) for role, text in read_labelled("roles") if role in ("limit", "rule", "style", "setup")]
    examples = read_labelled("statements") + lasting[::2]
    for person in people:
        examples += [("change", change["say"]) for change in person["changes"]]
        examples += [("plain", addition["say"]) for addition in person["both_true"]]
        examples += [("plain", record["content"]) for record in person["records"][::2]]
    return examples


def request_examples(people: list[Person]) -> Labelled:
    examples = [("none", text) for _, text in read_labelled("messages")[::2]]
    for person in people:
        for command in person["commands"]:
            text, fact = command["turns"][-1], command["save"]
            kind = "none" if not fact else "with_fact" if fact.casefold() in text.casefold() else "of_earlier_turn"
            examples.append((kind, text))
        examples += [("none", m["turns"][-1]) for m in person["messages"] if m["kind"] != "pasted"]
        examples += [("none", said["say"]) for said in person["changes"] + person["both_true"]]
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
            m["kind"] == "time",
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
            questions.append(
                Question(said["ask"], pair if kind == "changes" else pair - {said["say"]}, pair, scope=scope)
            )
            if kind == "changes":
                outdates[said["say"]] = old.content
    return Vault("changes", records, questions, outdates)


def small_vaults(vault: Vault, chance: random.Random) -> Iterator[Vault]:
    """What a new user has: a few records, which answer only some of the questions."""
    answered = [question for question in vault.questions if question.needs]
    idle = [question for question in vault.questions if not question.needs]
    for size in (1, 2, 4, 10, 25):
        asked = chance.sample(answered, size)
        kept = {text for question in asked for text in question.needs}
        kept |= {record.content for record in chance.sample(vault.records, size - 1)}
        others = chance.sample(vault.questions, min(2 + 2 * size, 30)) + chance.sample(idle, min(4, len(idle)))
        records = [record for record in vault.records if record.content in kept]
        yield replace(vault, kind="small", records=records, questions=asked + others)


def short_stretches(vault: Vault, chance: random.Random) -> Iterator[Vault]:
    """A few consecutive records of a recall set: a short conversation, or one page of notes."""
    for size in (3, 6, 12, 40):
        start = chance.randrange(len(vault.records) - size)
        if needed := chance.choice(vault.questions).needs:
            start = max(
                0, next(at for at, r in enumerate(vault.records) if r.content in needed) - chance.randrange(size)
            )
        records = vault.records[start : start + size]
        held = {record.content for record in records}
        questions = [question for question in vault.questions if question.needs & held]
        yield Vault("small", records, questions + chance.sample(vault.questions, 8))


def crowded_vault(vault: Vault, notes: list[str], questions: list[Question]) -> Vault:
    """With a folder of reference notes, and some questions about those."""
    crowd = [Record(text, source="notes", time=NOW - (30 + number % 500) * DAY) for number, text in enumerate(notes)]
    held = set(notes)
    return Vault("crowded", vault.records + crowd, vault.questions + [q for q in questions if q.needs <= held])


def on_one_day(vault: Vault) -> Vault:
    """As a new user types them in. The order stays, and questions about a time go."""
    order = sorted(vault.records, key=lambda record: record.time)
    records = [replace(record, time=NOW - len(order) + at) for at, record in enumerate(order)]
    return replace(vault, records=records, questions=[q for q in vault.questions if not q.is_about_a_time])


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
        own, changed = own_vault(person), changed_vault(person, chance)
        # A statement leads to the record that it outdates, as a question leads to its answer.
        changes = [Question(newer, frozenset({older})) for newer, older in changed.outdates.items()]
        vaults += [replace(own, questions=own.questions + changes), changed]
    lines = read_table("needs")
    chance.shuffle(lines)
    for start in range(0, len(lines), 100):
        group = lines[start : start + 100]
        records = [Record(text) for line in group for text in line[1:]]
        vaults.append(Vault("needs", records, [Question(line[0], frozenset(line[1:])) for line in group]))
    return vaults
