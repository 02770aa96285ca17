"""What is measured, in the same way for every system."""

import math
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial

from sets import Question, Record, Store
from systems import LIMIT, Memoor, System

RESTARTS = 3
# In no set, so that no cache is warm for a question that is timed.
FIRST_QUESTIONS = ["Where did we put the spare key?", "备用钥匙放在哪里了？"]


@dataclass(frozen=True)
class Cost:
    system: str
    records: int
    questions: int
    recall_at_10: float
    ndcg_at_10: float
    recall_ms: float
    recall_ms_95th: float
    recall_processor_ms: float
    write_ms: float
    # Nothing for a store that an earlier run loaded.
    records_per_second: float | None
    megabytes_after_load: float | None
    start_seconds: float
    megabytes_serving: float

    @property
    def megabytes(self) -> float:
        return max(self.megabytes_serving, self.megabytes_after_load or 0)


@dataclass(frozen=True)
class Quality:
    # By set: recall@10 and nDCG@10, or found and quiet.
    scores: dict[str, tuple[float, float]] = field(default_factory=dict)
    # By recall set: recall@10 with the default cut-off.
    delivered: dict[str, float] = field(default_factory=dict)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def ranking_scores(answers: list[tuple[Question, list[str]]]) -> tuple[float, float]:
    """Recall and nDCG of the first ten, in percent."""
    recalls, gains = [], []
    for question, found in answers:
        best = min(LIMIT, len(question.relevant))
        ranks = [rank for rank, text in enumerate(dict.fromkeys(found)) if text in question.relevant]
        recalls.append(len(ranks) / best)
        gains.append(sum(1 / math.log2(r + 2) for r in ranks) / sum(1 / math.log2(r + 2) for r in range(best)))
    return 100 * statistics.mean(recalls), 100 * statistics.mean(gains)


def cut_off_scores(answers: list[tuple[Question, list[str]]]) -> tuple[float, float]:
    """The questions that got their record, and the unrelated ones that got nothing, in percent."""
    found = [not question.relevant.isdisjoint(hits) for question, hits in answers if question.relevant]
    quiet = [not hits for question, hits in answers if not question.relevant]
    return 100 * statistics.mean(found), 100 * statistics.mean(quiet)


def measure_quality(memoor: Memoor, sets: dict[str, list[Store]]) -> Quality:
    """Each store has a scope of its own."""
    quality = Quality()
    with ExitStack() as running:
        memoor.start()
        running.callback(memoor.stop)
        for name, stores in sets.items():
            is_recall = name.startswith("recall")
            ranked, by_default = [], []
            for store in stores:
                memoor.scope = f"project:{store.name}"
                memoor.load(store.records)
                by_default += [(question, memoor.search(question.query, cut_off=True)) for question in store.questions]
                if is_recall:
                    ranked += [(question, memoor.search(question.query)) for question in store.questions]
            quality.scores[name] = ranking_scores(ranked) if is_recall else cut_off_scores(by_default)
            if is_recall:
                quality.delivered[name], _ = ranking_scores(by_default)
    return quality


def start_to_first_answer(system: System) -> float:
    """An answer counts only once it can draw on every record and on the model."""
    system.stop()
    started = time.perf_counter()
    system.start()
    system.await_index()
    if not system.search(FIRST_QUESTIONS[0]):
        raise SystemExit(f"{system.name} found nothing after a restart.")
    return time.perf_counter() - started


def measure_cost(system: System, store: Store, writes: list[Record], is_loaded: bool) -> Cost:
    with ExitStack() as running:
        system.start()
        running.callback(system.stop)
        system.await_index()
        rate = None if is_loaded else len(store.records) / seconds(lambda: system.load(store.records))
        system.search(FIRST_QUESTIONS[0])
        megabytes_after_load = None if is_loaded else system.megabytes()
        starts = [start_to_first_answer(system) for _ in range(RESTARTS)]

        for query in FIRST_QUESTIONS:
            system.search(query)
        answers: list[tuple[Question, list[str]]] = []

        def ask(question: Question) -> None:
            answers.append((question, system.search(question.query)))

        processor = system.processor_seconds()
        times = [seconds(partial(ask, asked)) for asked in store.questions]
        processor = system.processor_seconds() - processor
        write_times = [seconds(partial(system.write, record)) for record in writes]
        return Cost(
            system.name,
            len(store.records),
            len(answers),
            *ranking_scores(answers),
            recall_ms=1000 * statistics.median(times),
            recall_ms_95th=1000 * statistics.quantiles(times, n=20)[-1],
            recall_processor_ms=1000 * processor / len(times),
            write_ms=1000 * statistics.median(write_times),
            records_per_second=rate,
            megabytes_after_load=megabytes_after_load,
            start_seconds=statistics.median(starts),
            megabytes_serving=system.megabytes(),
        )
