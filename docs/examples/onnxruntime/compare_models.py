"""Runs a model and its rewritten form on one thread: checks that the outputs match, and prints the time of each."""

import argparse
import json
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnxruntime import GraphOptimizationLevel as Level

RUNS = 50
# Pooling may differ by 4e-6 of its inputs' magnitude, and a change of layout reorders the sums of the layers near it.
TOLERANCE = 1e-5
REORDERS = "layout reorders"
ALL_NODES = "all nodes"
SETTINGS = {
    "Default optimisations: stock nodes may use a blocked layout, which custom ones cannot": Level.ORT_ENABLE_ALL,
    "No layout optimisations: both pool N,C,H,W tensors": Level.ORT_ENABLE_EXTENDED,
}


def summarise(profile: Path) -> dict[str, float]:
    """Median microseconds of a run in each kind of pooling node, in changes of layout, and in all nodes."""
    samples: dict[tuple[str, str], list[int]] = defaultdict(list)
    for event in json.loads(profile.read_text()):
        if event["name"].endswith("_kernel_time"):
            samples[event["args"]["op_name"], event["name"]].append(event["dur"])
    times: dict[str, float] = defaultdict(float)
    for (operator, _), durations in samples.items():
        median = statistics.median(durations)
        times[ALL_NODES] += median
        if operator.endswith("Pool"):
            times[operator] += median
        elif operator.startswith("Reorder"):
            times[REORDERS] += median
    return times


def open_session(model: str, library: str, level: Level, profile: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(library)
    options.graph_optimization_level = level
    options.intra_op_num_threads = 1
    options.enable_profiling = True
    options.profile_file_prefix = profile
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def report_outputs(stock: NDArray[np.float32], served: NDArray[np.float32]) -> bool:
    difference, magnitude = np.abs(served - stock).max(), np.abs(stock).max()
    match = bool(difference <= TOLERANCE * magnitude)
    verdict = "match" if match else "DIFFER"
    print(f"logits {verdict}: largest difference {difference:.1e} on values up to {magnitude:.1f}")
    for name, logits in (("stock", stock), ("nnpool", served)):
        print(f"top classes, {name:6}", *np.argsort(-logits.ravel())[:5])
    return match


def compare(library: str, original: str, rewritten: str, level: Level) -> bool:
    with tempfile.TemporaryDirectory() as directory:
        stock = open_session(original, library, level, f"{directory}/stock")
        served = open_session(rewritten, library, level, f"{directory}/served")
        (image,) = stock.get_inputs()
        feed = {image.name: np.random.default_rng(0).standard_normal(image.shape, dtype=np.float32)}
        for _ in range(RUNS):  # in turn, so that a change in the machine's speed falls on both
            outputs = [session.run(None, feed)[0] for session in (stock, served)]
        before, after = (summarise(Path(session.end_profiling())) for session in (stock, served))

    match = report_outputs(*outputs)
    print(f"{'median microseconds':20}{'stock':>8}{'nnpool':>8}")
    for row in [*sorted(name for name in before if name.endswith("Pool")), REORDERS, ALL_NODES]:
        print(f"{row:20}{before[row]:8.0f}{after[row]:8.0f}")
    return match


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the custom-operator library")
    parser.add_argument("original", help="a model with one float input of a fixed shape")
    parser.add_argument("rewritten", help="what rewrite_model.py made of it")
    arguments = parser.parse_args()

    print(f"ONNX Runtime {onnxruntime.__version__}, one thread, {RUNS} runs")
    matches = []
    for title, level in SETTINGS.items():
        print(f"\n{title}")
        matches.append(compare(arguments.library, arguments.original, arguments.rewritten, level))
    return 0 if all(matches) else 1


if __name__ == "__main__":
    sys.exit(main())
