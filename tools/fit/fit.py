"""Fits every weight in src/search/fitted/weights.hpp. docs/design/ranking.md has the method."""

import argparse
import random
import sys
import time
import zlib
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import examples
import numpy as np
from examples import Person, Question, Vault
from learners import Network, Rows, fit_association, fit_classifier, fit_member, fit_network
from probe import Observations, Probe

ROOT = Path(__file__).parents[2]
# The networks must learn how far to trust the classifiers on people whom those have not seen. So each part of the
# people is observed with classifiers that were fitted to the other parts.
FOLDS = 3
# A record that a question needs counts this many times as much as one that is only relevant, or neither.
NEED_WEIGHT = 3
# A message that needs nothing is disturbed by any one record, so each of its records counts this much.
NO_NEED_WEIGHT = 7
# The recall sets have fewer questions than the people. The small vaults repeat the people's, and the pairs' are many.
SET_WEIGHT, VAULT_WEIGHTS = 4.0, {"small": 0.5, "pairs": 0.5}
# An outdated fact alone does more harm than a spare note, so the record that outdates it counts this much more.
NEWER_WEIGHT = 4
# For each member of an ensemble: of the relevance networks, and of those for links and followers.
HIDDEN_UNITS, FEW_HIDDEN_UNITS = 48, 8

Observed = list[tuple[Vault, Observations]]


def say(step: str) -> None:
    print(time.strftime("%H:%M:%S"), step, file=sys.stderr)


def outside(fold: int, people: list[Person]) -> list[Person]:
    return [person for at, person in enumerate(people) if at % FOLDS != fold]


def fit_text_models(people: list[Person], pairs: list[Person], probe: Probe) -> str:
    return (
        fit_classifier("role", examples.ROLES, examples.role_examples(people), probe)
        + fit_classifier("message", examples.MESSAGE_KINDS, examples.message_examples(people), probe)
        # Not the pairs: many of their changes only state a new value, which announces nothing.
        + fit_classifier("change", examples.STATEMENT_KINDS, examples.statement_examples(people), probe)
        + fit_association(examples.association_vaults(people + pairs, random.Random(0)), probe)
    )


def vaults_of(people: list[Person], sets: list[Vault], chance: random.Random) -> list[Vault]:
    reference = [text for label, text in examples.read_labelled("roles") if label == "reference"]
    quiz = [Question(text, frozenset({answer})) for text, answer in examples.read_table("quiz")]
    crowds = [reference, [r.content for vault in sets if vault.kind == "recall-cross" for r in vault.records]]
    vaults = []
    for number, person in enumerate(people):
        own, changed = examples.own_vault(person), examples.changed_vault(person, chance)
        crowd = crowds[number % 2] or reference
        notes = chance.sample(crowd, min(len(crowd), chance.choice([400, 2_000, 2_000])))
        vaults += [own, examples.on_one_day(changed) if number % 2 else changed]
        if number % 3 == 0:
            vaults.append(examples.on_one_day(own))
        if number % 4 < 2:
            vaults.append(examples.crowded_vault(own, notes, chance.sample(quiz, 40)))
        vaults += [*examples.small_vaults(own, chance), *examples.small_vaults(changed, chance)]
    return [examples.in_any_scope(vault, chance) for vault in vaults]


def with_small_talk(vault: Vault, people: list[Person], share: float, chance: random.Random) -> Vault:
    """The recall sets and the pairs have only questions that they answer. This adds `share` as many others."""
    talk = [m["turns"][-1] for person in people for m in person["messages"] if m["kind"] == "none"]
    scope = vault.questions[0].scope
    added = [Question(text, scope=scope) for text in chance.sample(talk, int(share * len(vault.questions)))]
    return replace(vault, questions=vault.questions + added)


def question_rows(observed: Observed, newer_weight: float = 1) -> Rows:
    """One group for each question and record."""
    inputs, groups, targets, weights = [], [], [], []
    for number, (vault, seen) in enumerate(observed):
        order = np.lexsort((seen.subject, seen.question))
        asked, subjects = seen.question[order], seen.subject[order]
        pairs = [(vault.questions[q], vault.records[r].content) for q, r in zip(asked, subjects, strict=True)]
        inputs.append(seen.inputs[order])
        groups.append((number << 40) + (asked << 20) + subjects)
        targets += [text in question.needs or text in question.relevant for question, text in pairs]
        scale = SET_WEIGHT if vault.kind.startswith("recall") else VAULT_WEIGHTS.get(vault.kind, 1)
        weights += [
            scale
            * (NEED_WEIGHT if text in question.needs else 1 if question.needs else NO_NEED_WEIGHT)
            * (newer_weight if text in question.needs and text in vault.outdates else 1)
            for question, text in pairs
        ]
    target, weight = np.array(targets, np.float32), np.array(weights, np.float32)
    return Rows(observed[0][1].names, np.vstack(inputs), np.concatenate(groups), target, weight)


def link_rows(observed: Observed) -> Rows:
    targets = [
        vault.outdates.get(vault.records[newer].content) == vault.records[older].content
        for vault, seen in observed
        for newer, older in zip(seen.subject, seen.other, strict=True)
    ]
    inputs = np.vstack([seen.inputs for _, seen in observed])
    count = len(targets)
    return Rows(
        observed[0][1].names, inputs, np.arange(count), np.array(targets, np.float32), np.ones(count, np.float32)
    )


def recall_by_kind(network: Network, observed: Observed) -> dict[str, float]:
    """The share of the needed records that are among the first ten, or the first three for the people."""
    shares = defaultdict(list)
    for vault, seen in observed:
        limit = 10 if vault.kind.startswith("recall") else 3
        columns = [seen.names.index(name) for name in network.names]
        order = np.lexsort((-network.log_odds(seen.inputs[:, columns]), seen.question))
        starts = np.searchsorted(seen.question[order], range(len(vault.questions) + 1))
        for question, start, end in zip(vault.questions, starts, starts[1:], strict=False):
            best = list(dict.fromkeys(vault.records[at].content for at in seen.subject[order[start:end]]))[:limit]
            if question.needs and vault.kind != "small":
                shares[vault.kind].append(len(question.needs & set(best)) / min(limit, len(question.needs)))
    return {kind: 100 * float(np.mean(values)) for kind, values in sorted(shares.items())}


def print_ablations(rows: Rows, observed: Observed) -> None:
    """Fits one member of the relevance ensemble again without each signal."""
    for signal in ["nothing", *dict.fromkeys(name.partition(".")[0] for name in rows.names)]:
        kept = [at for at, name in enumerate(rows.names) if name.partition(".")[0] != signal]
        fewer = replace(rows, names=[rows.names[at] for at in kept], inputs=rows.inputs[:, kept])
        figures = recall_by_kind(fit_member(fewer, HIDDEN_UNITS, seed=0), observed)
        if signal == "nothing":
            print("| Without |", " | ".join(figures), "|\n|", "--- | " * (len(figures) + 1))
        print(f"| {signal} |", " | ".join(f"{figure:.1f}" for figure in figures.values()), "|", flush=True)


def source_file(weights: str) -> str:
    return (
        "// Written by `./dev fit`, from model-labelled examples. Do not edit it. models.cpp describes the form.\n\n"
        "#pragma once\n\nnamespace memoor::search {\n\n"
        f'inline constexpr char kFittedWeights[] = R"weights(\n{weights})weights";\n\n'
        "}  // namespace memoor::search\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev fit", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of recall-*.jsonl files, as for ./dev bench")
    parser.add_argument("--ablate", action="store_true", help="also print what each signal earns")
    options = parser.parse_args()
    sets = examples.read_recall_sets(options.data)
    if not sets:
        raise SystemExit(f"There is no recall-*.jsonl in {options.data}. docs/design/performance.md has the format.")
    (ROOT / "build/fit").mkdir(exist_ok=True)
    probe = Probe(ROOT / "build/fit_probe", ROOT / "build/fit")
    chance = random.Random(0)
    people, pairs = examples.read_people(), examples.read_pairs(chance)

    say("Classifiers and the association")
    cases = []
    for fold in range(FOLDS):
        weights = f"! {probe.model} 0\n" + fit_text_models(outside(fold, people), outside(fold, pairs), probe)
        cases += [(weights, vault) for vault in vaults_of(people[fold::FOLDS], sets, chance)]
        for person in pairs[fold::FOLDS]:
            vault = replace(examples.changed_vault(person, chance), kind="pairs")
            vault = with_small_talk(vault, people, 1 / 2, chance)
            cases += [(weights, one) for one in (vault, *examples.small_vaults(vault, chance))]
        for vault in (with_small_talk(vault, people, 1 / 6, chance) for vault in sets[fold::FOLDS]):
            cases += [(weights, one) for one in (vault, *examples.short_stretches(vault, chance))]
    text_models = fit_text_models(people, pairs, probe)
    text_models += fit_classifier("request", examples.REQUEST_KINDS, examples.request_examples(people), probe)

    def observe(chosen: list[tuple[str, Vault]], networks: str = "", *, portable: bool = False) -> dict[str, Observed]:
        found = defaultdict(list)
        for weights, vault in chosen:
            for name, seen in probe.observe(weights + networks, vault, portable=portable).items():
                found[name].append((vault, seen))
        return found

    say("Relevance and links")
    observed = observe(cases)
    rows = question_rows(observed["relevance"])
    relevance = fit_network(rows, HIDDEN_UNITS)
    print(
        "Recall:", {kind: round(share, 1) for kind, share in recall_by_kind(relevance, observed["relevance"]).items()}
    )
    if options.ablate:
        print_ablations(rows, observed["relevance"])
    # Nothing is outdated in these two kinds, and the changed vaults hold the same people's records.
    links = link_rows([(vault, seen) for vault, seen in observed["link"] if vault.kind not in ("people", "crowded")])
    networks = relevance.table("relevance") + fit_network(links, FEW_HIDDEN_UNITS).table("link")
    say("Followers")
    followed = [(weights, vault) for weights, vault in cases if vault.kind not in ("crowded", "recall-cross")]
    followers = question_rows(observe(followed, networks)["follower"], NEWER_WEIGHT)
    networks += fit_network(followers, FEW_HIDDEN_UNITS).table("follower")
    say("Relevance under other embedding models")
    portable = question_rows(observe(cases[::2], portable=True)["portable_relevance"])
    networks += fit_network(portable, HIDDEN_UNITS).table("portable_relevance")

    # The index keeps what the classifiers gave, so it is built again when this number changes.
    version = zlib.crc32((networks + text_models).encode()) % 1_000_000 * 100
    target = ROOT / "src/search/fitted/weights.hpp"
    target.write_text(source_file(f"! {probe.model} {version}\n{networks}{text_models}"), encoding="utf-8")
    say(f"Wrote {target.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
