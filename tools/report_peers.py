"""Turns the results of tools/compare-peers into Markdown tables, and draws their chart."""

import argparse
import csv
import math
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

DTYPES = ("f32", "u8", "s8")
LAYOUTS = ("last", "first")

Key = tuple[str, str, str]  # layer, dtype, layout


@dataclass
class Result:
    """One layer in one type and layout. Times are the least over all passes, in microseconds."""

    ours: float = math.inf
    floor: float = math.inf
    peers: dict[str, float] = field(default_factory=dict)

    @property
    def best_peer(self) -> str:
        return min(self.peers, key=self.peers.__getitem__)

    @property
    def speedup(self) -> float:
        return self.peers[self.best_peer] / self.ours


def read_results(path: Path) -> tuple[list[str], dict[Key, Result]]:
    """Returns the file's notes on hardware and versions, and its results."""
    lines = path.read_text(encoding="utf-8").splitlines()
    least: dict[Key, dict[tuple[str, str], float]] = defaultdict(dict)
    one_channel = set()
    for row in csv.DictReader(line for line in lines if not line.startswith("#")):
        key, who = (row["layer"], row["dtype"], row["layout"]), (row["role"], row["library"])
        least[key][who] = min(least[key].get(who, math.inf), float(row["microseconds"]))
        if row["channels"] == "1":
            one_channel.add(key)

    results = {}
    for key, times in least.items():
        result = results[key] = Result(ours=times["ours", "nnpool"], floor=times["floor", "floor"])
        for (role, library), time in times.items():
            if role == "peer":
                # A peer is not charged for its interface, so that kernels are compared with kernels.
                result.peers[library] = max(time - times.get(("overhead", library), 0), result.floor)

    # With one channel both layouts hold the same bytes, so each may use the other's peers.
    for layer, dtype, layout in one_channel:
        peers = results[layer, dtype, layout].peers
        other = results.get((layer, dtype, "first" if layout == "last" else "last"), Result())
        for library, time in other.peers.items():
            peers[library] = min(peers.get(library, math.inf), time)
    return [line.lstrip("# ") for line in lines if line.startswith("#")], results


def table(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join("| " + " | ".join(cells) + " |" for cells in [header, rule, *rows]) + "\n"


def short(value: float) -> str:
    return f"{value:.2f}" if value < 10 else f"{value:.1f}" if value < 100 else f"{value:.0f}"


def summary_table(results: dict[Key, Result]) -> str:
    groups: dict[str, list[Result]] = defaultdict(list)
    for (_, dtype, layout), result in results.items():
        groups[f"{'f32' if dtype == 'f32' else '8-bit'}, channels-{layout}"].append(result)
    rows = []
    for name, members in groups.items():
        speedups = [result.speedup for result in members if result.peers]
        figures = [f"{short(of(speedups))}×" if speedups else "" for of in (geometric_mean, median, min)]
        losses = f"{sum(speedup < 1 for speedup in speedups)} of {len(speedups)}"
        rows.append([name, *figures, losses, f"{short(geometric_mean(r.ours / r.floor for r in members))}×"])
    return table(["", "speed-up: geometric mean", "median", "worst", "slower on", "time over the floor"], rows)


def layer_cells(result: Result | None) -> list[str]:
    if result is None:
        return [""] * 4
    if not result.peers:
        return [short(result.ours), "none", "", short(result.ours / result.floor)]
    speedup = short(result.speedup) if result.speedup >= 1 else f"**{short(result.speedup)}**"
    peer = f"{short(result.peers[result.best_peer])} {result.best_peer}"
    return [short(result.ours), peer, speedup, short(result.ours / result.floor)]


def layer_table(results: dict[Key, Result], dtype: str) -> str:
    layers = dict.fromkeys(layer for layer, of_type, _ in results if of_type == dtype)
    header = ["layer"]
    for layout in LAYOUTS:
        header += [f"channels-{layout}: µs", "best peer, µs", "speed-up", "over floor"]
    rows = [
        [layer, *(cell for layout in LAYOUTS for cell in layer_cells(results.get((layer, dtype, layout))))]
        for layer in layers
    ]
    return table(header, rows)


def markdown(notes: list[str], results: dict[Key, Result]) -> str:
    parts = ["".join(f"- {note}\n" for note in notes), summary_table(results)]
    parts.append("A speed-up is the best peer's time over nnpool's. Losses are in bold.\n")
    for dtype in DTYPES:
        if any(of_type == dtype for _, of_type, _ in results):
            parts += [f"### {dtype}\n", layer_table(results, dtype)]
    return "\n".join(parts)


def draw_chart(results: dict[Key, Result], path: Path) -> None:
    layers = list(dict.fromkeys(layer for (layer, _, _), result in results.items() if result.peers))
    figure = Figure(figsize=(10, 1.6 + 0.21 * len(layers)), layout="constrained")
    for axes, layout in zip(figure.subplots(1, 2, sharey=True), LAYOUTS, strict=True):
        for dtype, marker in zip(DTYPES, "os^", strict=True):
            points = [(results.get((layer, dtype, layout), Result()), row) for row, layer in enumerate(layers)]
            points = [(result, row) for result, row in points if result.peers]
            axes.plot([r.speedup for r, _ in points], [row for _, row in points], marker, markersize=5, label=dtype)
        axes.axvline(1, color="black", linewidth=1)
        axes.set(title=f"channels-{layout}", xlabel="best peer's time / nnpool's (right of the line is faster)")
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}×"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_yticks(range(len(layers)), layers, fontsize=8)
        axes.set_ylim(len(layers) - 0.5, -0.5)
        axes.grid(alpha=0.3)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(DTYPES))
    # Without a fixed salt and with a date, an SVG would differ on every run.
    with matplotlib.rc_context({"svg.hashsalt": "nnpool", "svg.fonttype": "none"}):
        figure.savefig(path, dpi=110, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the CSV file that tools/compare-peers wrote")
    parser.add_argument("--chart", type=Path, help="where to draw the chart: an .svg or .png file")
    arguments = parser.parse_args()
    try:
        notes, results = read_results(arguments.results)
    except (OSError, KeyError, TypeError, ValueError) as error:
        parser.error(f"{arguments.results} cannot be read as results of tools/compare-peers: {error!r}")
    if not results:
        parser.error(f"{arguments.results} holds no results")
    print(markdown(notes, results), end="")
    if arguments.chart:
        draw_chart(results, arguments.chart)


if __name__ == "__main__":
    main()
