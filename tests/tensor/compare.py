#!/usr/bin/env python3
"""Time Ebb's tensors beside PyTorch and JAX, which this interpreter must have, and print Markdown tables.

    compare.py build/tests/tensor/ebb_tensor_benchmarks [ROUNDS]

The contenders take turns, and each keeps its least time over all the rounds.
"""
import json
import math
import pathlib
import subprocess
import sys

HERE = pathlib.Path(__file__).parent


def output(*command: str | pathlib.Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def one_round(program: str) -> list[tuple[str, list[float]]]:
    """For each row its name, then its milliseconds. The training steps come last."""
    ours = json.loads(output(program, "--benchmark_min_time=0.3", "--benchmark_format=json"))["benchmarks"]
    peers = [line.split("\t") for line in output(sys.executable, HERE / "time_peers.py", "--seconds", "0.3").splitlines()[2:]]
    steps = output(sys.executable, HERE / "time_training.py").split()
    rows = [(own["name"], [own["best_ms"], *map(float, peer[2:5])]) for own, peer in zip(ours, peers)]
    return rows + [(f"{threads}", [own["best_ms"], float(step)])
                   for threads, (own, step) in enumerate(zip(ours[len(peers):], steps, strict=True), 1)]


def main() -> None:
    rounds = [one_round(sys.argv[1]) for _ in range(int(sys.argv[2]) if len(sys.argv) > 2 else 2)]
    best = [(turns[0][0], [min(times) for times in zip(*(turn[1] for turn in turns))]) for turns in zip(*rounds)]
    operations = [row for row in best if len(row[1]) == 4]
    print("| Operation | Ebb | PyTorch | JAX | Floor | Speed-up |\n|---|--:|--:|--:|--:|--:|")
    ratios = []
    for name, times in operations:
        ratios.append(min(times[1:3]) / times[0])
        print(f"| {name} | " + " | ".join(f"{time:.3g}" for time in times) + f" | {ratios[-1]:.2f} |")
    print(f"| Geometric mean | | | | | {math.prod(ratios) ** (1 / len(ratios)):.2f} |")
    print("\n| Threads | Ebb | PyTorch |\n|---|--:|--:|")
    for name, (ours, theirs) in best[len(operations):]:
        print(f"| {name} | {ours:.3g} | {theirs:.3g} |")


if __name__ == "__main__":
    main()
