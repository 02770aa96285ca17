"""Measures Memoor's quality and cost on the sets in a folder. docs/design/performance.md has the method."""

import argparse
import hashlib
import json
import os
import platform
import re
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

import peers
import postgres
from life import crowd_of, measure_life
from measures import Cost, measure_cost, measure_quality
from people import read_person
from report import Results, markdown, plot
from sets import Store, distinct_records, read_sets, store_of_size
from systems import PEERS, Memoor, System

QUESTIONS = 300
WRITES = 50
CROWD_SET = "recall-cross"
# By their names in /proc/cpuinfo.
VECTOR_INSTRUCTIONS = {"avx512_vnni": "AVX-512 VNNI", "avx2": "AVX2", "asimddp": "NEON dot products", "asimd": "NEON"}
AVX2_ONLY = {
    "LD_AUDIT": str(Path(__file__).parents[2] / "build/libavx2_only.so"),
    # The C library has asked the processor before that one is loaded.
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F,-AVX512CD,-AVX512BW,-AVX512DQ,-AVX512VL",
}


def size_of(text: str) -> int:
    if int(text) < 100:
        raise argparse.ArgumentTypeError("a size must be 100 or more")
    return int(text)


def size_list(text: str) -> list[int]:
    return [size_of(size) for size in text.split(",") if size]


def setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write a setting as KEY=VALUE")
    return key, value


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="a folder of life-*.json, recall-*.jsonl and cutoff-*.jsonl files")
    add("--sizes", type=size_list, default="1000,10000,100000", metavar="N,N", help="default: %(default)s")
    add("--peers", action="store_true", help="also run mem0 and mcp-memory-service")
    add("--peer-size", type=size_of, default=2_760, metavar="N", help="records for the peers; default: %(default)s")
    add("--postgres", action="store_true", help="also measure the largest size with the index in PostgreSQL")
    add("--avx2-only", action="store_true", help="hide AVX-512 and VNNI from every system (x86-64 Linux)")
    add("--no-quality", action="store_true", help="do not score the people, or each set by itself")
    add("--keep", type=Path, metavar="FOLDER", help="keep the largest home here, or use the one that is here")
    add("--set", type=setting, action="append", default=[], metavar="KEY=VALUE", help="such as recall.rerank=true")
    add("--label", default=Memoor.name, help="what the tables and the plot call this run")
    add("--out", type=Path, default="build/bench", metavar="FOLDER", help="for the results; default: %(default)s")
    return parser.parse_args()


def describe_machine(avx2_only: bool) -> str:
    info = Path("/proc/cpuinfo").read_text()
    model = [*re.findall(r"model name\s*: (.*)", info), platform.machine()][0]
    known = [name for flag, name in VECTOR_INSTRUCTIONS.items() if flag in info.split()]
    instructions = "all but AVX2 hidden" if avx2_only else [*known, "no known vector instructions"][0]
    return (
        f"{os.process_cpu_count()} cores of {model} ({instructions}), with a load of {os.getloadavg()[0]:.1f} at first"
    )


def say(step: str) -> None:
    print(time.strftime("%H:%M:%S"), step, file=sys.stderr)


def measure_at(system: System, stores: list[Store], size: int) -> Cost:
    """Leaves a note of how many records the system's folder holds, so that a later run can go on from there."""
    say(f"{system.name} at {size:,} records")
    store = store_of_size(stores, size, QUESTIONS)
    if len(store.questions) < 2:
        raise SystemExit(f"The first {size:,} records answer too few questions. Choose a larger size.")
    digest = hashlib.sha256(repr(store.records).encode()).hexdigest()
    note = system.folder / f"holds-{digest[:10]}"
    is_loaded = note.exists()
    if not is_loaded and (system.folder / "server.log").exists():
        raise SystemExit(f"{system.folder} holds other records, or an unfinished load. Remove it or choose another.")
    held = int(note.read_text()) if is_loaded else size
    cost = measure_cost(system, store, distinct_records(stores, held + WRITES)[held:], is_loaded)
    note.write_text(str(held + WRITES))
    return cost


def main() -> None:
    options = read_options()
    sets = read_sets(options.data)
    stores = [store for name in sets if name.startswith("recall") for store in sets[name]]
    people = [read_person(path) for path in sorted(options.data.glob("life-*.json"))]
    if not people and not stores:
        raise SystemExit(
            f"There is no life-*.json or recall-*.jsonl in {options.data}. docs/design/performance.md has the formats."
        )
    if not stores and (options.no_quality or options.peers or options.postgres):
        raise SystemExit(f"Cost is measured on recall-*.jsonl files, and {options.data} has none.")
    options.out.mkdir(parents=True, exist_ok=True)
    installed = peers.install() if options.peers else None
    if options.avx2_only:
        System.processor_settings = AVX2_ONLY
    results = Results(options.label, dict(options.set), describe_machine(options.avx2_only))

    # Beside the results, since the system's temporary folder may be in memory, where a sync to disk costs nothing.
    with tempfile.TemporaryDirectory(dir=options.out.resolve()) as name:
        scratch = Path(name)
        if people and not options.no_quality:
            say("What reaches the model for each person")
            results.life = measure_life(people, [], scratch / "life", results.settings).figures()
            if crowd := crowd_of(sets.get(CROWD_SET, [])):
                say("The same in a crowd")
                results.life_in_crowd = measure_life(people, crowd, scratch / "crowd", results.settings).figures()
        if sets and not options.no_quality:
            say("Quality on each set")
            quality = measure_quality(Memoor(scratch / "quality", results.settings), sets)
            results.quality, results.delivered = quality.scores, quality.delivered
        if installed:
            results.notes += peers.notes(installed)
            for number, peer in enumerate(PEERS):
                results.costs.append(measure_at(peer(scratch / f"peer-{number}", installed), stores, options.peer_size))
        sizes = sorted({*options.sizes, *([options.peer_size] if installed else [])}) if stores else []
        for size in sizes:
            is_kept = options.keep and size == sizes[-1] and not (installed and size == options.peer_size)
            folder = (options.keep.resolve() if is_kept else scratch) / str(size)
            results.costs.append(measure_at(Memoor(folder, results.settings), stores, size))
        if options.postgres:
            cost, note = postgres.measure(folder, results.settings, lambda system: measure_at(system, stores, size))
            results.costs.append(cost)
            results.notes.append(note)

    (options.out / "results.json").write_text(json.dumps(asdict(results), indent=2) + "\n")
    if results.costs:
        plot(results, options.out / "cost.svg")
    print(markdown(results))
    say(f"Wrote the results to {options.out}")


if __name__ == "__main__":
    main()
