"""A run's results as Markdown tables, with each target met or missed, and as a plot."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure
from measures import Cost
from systems import Memoor

QUALITY_TARGETS = {"recall-en": (85, 68), "recall-zh": (82, 75), "recall-cross": (96, 82), "cutoff-everyday": (90, 90)}
# How far `delivered` may be below recall@10.
DELIVERY_GAP = 3
# The lowest and the highest that each figure may be.
LIFE_TARGETS = {
    "served": (80, inf),
    "tokens": (0, 1_200),
    "over_budget": (0, 0),
    "junk": (0, 65),
    "quiet": (80, inf),
    "stale_alone": (0, 5),
    "informed": (90, inf),
    "current": (40, inf),
    "false_alarms": (0, 10),
    "lost": (0, 0),
    "still_given": (95, inf),
    "kept": (85, inf),
    "false_saves": (0, 5),
}
CROWD_TARGETS = {"served": (75, inf), "quiet": (70, inf)}
MEMORY_TARGETS = {10_000: 110, 100_000: 180}


@dataclass
class Results:
    label: str
    settings: dict[str, str]
    machine: str
    notes: list[str] = field(default_factory=list)
    quality: dict[str, tuple[float, float]] = field(default_factory=dict)
    delivered: dict[str, float] = field(default_factory=dict)
    life: dict[str, float] = field(default_factory=dict)
    life_in_crowd: dict[str, float] = field(default_factory=dict)
    costs: list[Cost] = field(default_factory=list)

    def own(self) -> dict[int, Cost]:
        return {cost.records: cost for cost in self.costs if cost.system == Memoor.name}

    def peers(self) -> list[Cost]:
        return [cost for cost in self.costs if not cost.system.startswith(Memoor.name)]


def table(*rows: list[str]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def whole(number: float | None) -> str:
    return "not measured" if number is None else f"{number:,.0f}"


def cost_table(results: Results) -> str:
    header = ["System", "Records", "Recall@10 / nDCG@10", "Recall, median / 95th (ms)", "Its processor time (ms)"]
    header += ["One write (ms)", "Load (records/s)", "Start (s)", "Memory after the load / serving (MB)"]
    rows = [
        [
            results.label if cost.system == Memoor.name else cost.system,
            whole(cost.records),
            f"{cost.recall_at_10:.1f} / {cost.ndcg_at_10:.1f}",
            f"{cost.recall_ms:.1f} / {cost.recall_ms_95th:.1f}",
            f"{cost.recall_processor_ms:.1f}",
            f"{cost.write_ms:.1f}",
            whole(cost.records_per_second),
            f"{cost.start_seconds:.2f}",
            f"{whole(cost.megabytes_after_load)} / {whole(cost.megabytes_serving)}",
        ]
        for cost in results.costs
    ]
    return table(header, *rows)


def life_table(results: Results) -> str:
    columns = {"Alone": results.life} | ({"In a crowd": results.life_in_crowd} if results.life_in_crowd else {})
    names = sorted(results.life, key=lambda name: [*LIFE_TARGETS, name].index(name))
    rows = [[f"`{name}`", *(f"{one[name]:,.1f}" if name in one else "" for one in columns.values())] for name in names]
    return table(["Figure", *columns], *rows)


def life_targets(results: Results) -> Iterator[tuple[str, str, str, bool]]:
    for figures, wanted, where in (
        (results.life, LIFE_TARGETS, ""),
        (results.life_in_crowd, CROWD_TARGETS, " in a crowd"),
    ):
        for name, (least, most) in wanted.items():
            if name in figures:
                target = f"at least {least:,}" if most == inf else f"at most {most:,}"
                yield f"`{name}`{where}", target, f"{figures[name]:,.1f}", least <= figures[name] <= most


def targets(results: Results) -> Iterator[tuple[str, str, str, bool]]:
    """For each that this run can judge: the measure, the target, the result, and whether it is met."""
    yield from life_targets(results)
    for name, (first, second) in results.quality.items():
        if least := QUALITY_TARGETS.get(name):
            measure = f"`{name}`, {'found / quiet' if name.startswith('cutoff') else 'recall@10 / nDCG@10'}"
            met = first >= least[0] and second >= least[1]
            yield measure, f"{least[0]} / {least[1]}", f"{first:.1f} / {second:.1f}", met
    for name, delivered in results.delivered.items():
        floor = results.quality[name][0] - DELIVERY_GAP
        yield f"`{name}`, `delivered`", f"at least {floor:.1f}", f"{delivered:.1f}", delivered >= floor
    own, peers = results.own(), results.peers()
    if peers:
        beside = own[peers[0].records]
        times = min(peer.recall_ms for peer in peers) / beside.recall_ms
        yield "Recall, speed against the fastest peer", "10 times", f"{times:.2f} times", times >= 10
        times = min(peer.write_ms for peer in peers) / beside.write_ms
        yield "One write, speed against the fastest peer", "over 1", f"{times:.2f} times", times > 1
        times = (beside.records_per_second or 0) / max(peer.records_per_second or 0 for peer in peers)
        yield "Load, speed against the fastest peer", "4 times", f"{times:.2f} times", times >= 4
        for size in sorted(own.keys() & {beside.records, 100_000}):
            share = own[size].start_seconds / min(peer.start_seconds for peer in peers)
            yield f"Start at {size:,}, time against the fastest peer", "at most 0.5", f"{share:.2f}", share <= 0.5
    if 10_000 in own and 100_000 in own:
        growth = own[100_000].recall_ms / own[10_000].recall_ms
        yield "Recall at 100,000, time against 10,000", "at most 2", f"{growth:.2f}", growth <= 2
    for size, most in MEMORY_TARGETS.items():
        if cost := own.get(size):
            yield f"Memory at {size:,}", f"at most {most} MB", f"{cost.megabytes:.0f} MB", cost.megabytes <= most


def markdown(results: Results) -> str:
    settings = "".join(f" `{key}={value}`" for key, value in results.settings.items())
    verdicts = [[*row, "met" if met else "**missed**"] for *row, met in targets(results)]
    others = [
        f"`{name}`: {first:.1f} / {second:.1f}"
        for name, (first, second) in results.quality.items()
        if name not in QUALITY_TARGETS
    ]
    parts = [f"{results.label}{settings} on {results.machine}."]
    if results.life:
        parts.append(life_table(results))
    if results.costs:
        parts.append(cost_table(results))
    return "\n\n".join([*parts, table(["Measure", "Target", "Result", ""], *verdicts), *others, *results.notes])


def plot(results: Results, path: Path) -> None:
    panels = {
        "Recall, median (ms)": "recall_ms",
        "Start to first answer (s)": "start_seconds",
        "Memory (MB)": "megabytes",
    }
    own = sorted(results.own().values(), key=lambda cost: cost.records)
    series = [(results.label, own), *((peer.system, [peer]) for peer in results.peers())]
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "memoor", "font.family": "sans-serif"}):
        figure = Figure(figsize=(10, 3.3), layout="constrained")
        for axes, (title, measure) in zip(figure.subplots(1, len(panels)), panels.items()):
            for (label, costs), marker in zip(series, "os^"):
                sizes, values = [cost.records for cost in costs], [getattr(cost, measure) for cost in costs]
                axes.plot(sizes, values, marker=marker, label=label, linestyle="-" if len(costs) > 1 else "")
            axes.set(title=title, xlabel="Records", xscale="log", ylim=(0, 1.08 * axes.get_ylim()[1]))
            axes.xaxis.set_major_formatter("{x:,.0f}")
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(axis="y", alpha=0.3)
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
        figure.savefig(path, metadata={"Date": None, "Creator": None})
