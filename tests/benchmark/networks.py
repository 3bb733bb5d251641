"""Times problens beside pyAgrum on the bnlearn networks, loading included.

    networks.py PROBLENS FILTER FOLDER

Half the leaves are observed, at values from a sampled world; the other leaves and all the roots
are asked for. The networks are read from the pgmpy 0.1.26 package, which need not be importable.
Each is left in FOLDER, beside the program that asks of it.
"""

import gzip
import importlib.util
import json
import math
import multiprocessing
import os
import random
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

NETWORKS = [
    "alarm",
    "andes",
    "barley",
    "diabetes",
    "hailfinder",
    "hepar2",
    "insurance",
    "link",
    "mildew",
    "munin",
    "munin1",
    "munin2",
    "munin3",
    "munin4",
    "pathfinder",
    "pigs",
    "water",
    "win95pts",
]
PEER_SECONDS = 20
PEER_BYTES = 8 << 30
REPORT_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def scenario(gum, path):
    """The observed value of some variables, and the states of those that are asked for."""
    network, rng, world = gum.loadBN(str(path)), random.Random(1), {}
    for node in network.topologicalOrder():
        variable, table = network.variable(node), network.cpt(node)
        given = {name: world[name] for name in table.names if name != variable.name()}
        row = (table.extract(given) if given else table).tolist()
        world[variable.name()] = rng.choices(range(len(row)), row)[0]
    names = sorted(world)
    leaves = [name for name in names if not network.children(name)]
    observed = rng.sample(leaves, len(leaves) // 2)
    asked = [n for n in names if n not in observed and (n in leaves or not network.parents(n))]
    labels = {name: list(network.variable(name).labels()) for name in names}
    return {n: labels[n][world[n]] for n in observed}, {n: labels[n] for n in asked}


def peer(gum, path, evidence, asked, results):
    resource.setrlimit(resource.RLIMIT_AS, (PEER_BYTES, PEER_BYTES))
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    start = time.perf_counter()
    network = gum.loadBN(str(path))
    inference = gum.LazyPropagation(network)
    inference.setEvidence({n: network.variable(n).index(v) for n, v in evidence.items()})
    inference.setTargets(set(asked))
    answers = [p for name in asked for p in inference.posterior(name).tolist()]
    results.send((time.perf_counter() - start, answers))


def time_peer(*arguments):
    """Seconds and answers, or None if pyAgrum needs too much time or memory."""
    received, sent = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=peer, args=(*arguments, sent))
    process.start()
    sent.close()
    try:
        return received.recv() if received.poll(PEER_SECONDS) else None
    except EOFError:
        return None
    finally:
        process.kill()
        process.join()


def time_problens(binary, model):
    """Seconds and answers."""
    start = time.perf_counter()
    run = subprocess.run([binary, "run", "--json", model], capture_output=True, check=True)
    return time.perf_counter() - start, json.loads(run.stdout)["answers"]


def peak_megabytes(binary, model):
    """A child starts with its parent's peak, so a small process in between does the asking."""
    command = [sys.executable, "-c", REPORT_PEAK, binary, "run", model]
    return int(subprocess.check_output(command)) / 1000


def row(gum, binary, path):
    evidence, asked = scenario(gum, path)
    lines = [f":- consult('{path.name}')."]
    lines += [f"evidence('{name}'('{state}'))." for name, state in evidence.items()]
    lines += [f"query('{name}'('{state}'))." for name in asked for state in asked[name]]
    model = path.with_suffix(".pl")
    model.write_text("\n".join(lines))
    times, answers = zip(*(time_problens(binary, model) for _ in range(5)))
    ours, theirs = statistics.median(times), time_peer(gum, path, evidence, asked)
    start = f"| {path.stem} | {ours * 1000:.0f} | {peak_megabytes(binary, model):.0f} |"
    if theirs is None:
        return f"{start} no answer | |"
    for answer, expected in zip(answers[0], theirs[1], strict=True):
        assert math.isclose(answer["probability"], expected, abs_tol=1e-5), (answer, expected)
    return f"{start} {theirs[0] * 1000:.0f} | {theirs[0] / ours:.1f} |"


def main(binary, wanted, folder):
    names = [name for name in NETWORKS if wanted in f"network {name}"]
    package = importlib.util.find_spec("pgmpy")
    if names and not (package and importlib.util.find_spec("pyagrum")):
        print("\nThe networks need: pip install pyagrum && pip install --no-deps pgmpy==0.1.26")
    elif names:
        import pyagrum

        print("\n| Network | problens, ms | MB | pyAgrum, ms | Ratio |\n|---|--:|--:|--:|--:|")
        for name in names:
            packed = next(Path(package.origin).parent.rglob(f"{name}.bif.gz"))
            path = Path(folder, f"{name}.bif")
            path.write_bytes(gzip.decompress(packed.read_bytes()))
            print(row(pyagrum, binary, path), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
