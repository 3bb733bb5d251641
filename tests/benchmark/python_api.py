"""Times the Python package beside ProbLog's API, in processor time.

    python_api.py ALARM.bif

One small query is asked again and again under changing evidence. Then the network's roots are asked
for under 1,000 rows that observe its leaves. ProbLog gets each of its ways to do that, and is timed
on the first rows only, since all would take it many minutes.
"""

import math
import multiprocessing
import resource
import subprocess
import sys
import time
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

from problog import get_evaluatable
from problog.engine import DefaultEngine
from problog.errors import CompilationError
from problog.logic import Term
from problog.program import PrologString

import problens

SMALL = """0.1::burglary. 0.2::earthquake.
0.9::alarm :- burglary. 0.3::alarm :- earthquake. 0.7::calls :- alarm."""
ROOTS = ["HYPOVOLEMIA", "LVFAILURE", "ANAPHYLAXIS", "INSUFFANESTH", "PULMEMBOLUS", "KINKEDTUBE"]
LEAVES = ["HISTORY", "CVP", "PCWP", "HRBP", "HREKG", "HRSAT", "EXPCO2", "MINVOL", "PAP", "BP"]
REPEATS, ROWS, PEER_ROWS, PEER_SECONDS = 2000, 1000, 5, 30


def now():
    """Children count too, since ProbLog runs its d-DNNF compiler as one."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(work):
    start, result = now(), work()
    return now() - start, result


def compiled(text, queries, observed, form):
    engine = DefaultEngine()
    ground = engine.ground_all(engine.prepare(PrologString(text)), None, queries, observed)
    return get_evaluatable(form).create_from(ground)


def small_query():
    model, burglary, calls = problens.Model(SMALL), Term("burglary"), Term("calls")
    truths = [it % 2 == 0 for it in range(REPEATS)]
    model.query("burglary", evidence={"calls": True})
    ours, answers = timed(
        lambda: [model.probability("burglary", evidence={"calls": it}) for it in truths]
    )
    times = []
    for form in ("ddnnf", "sdd"):
        circuit = compiled(SMALL, [burglary], [(calls, None)], form)
        seconds, expected = timed(
            lambda circuit=circuit: [circuit.evaluate(evidence={calls: it}) for it in truths]
        )
        assert all(math.isclose(a, b[burglary]) for a, b in zip(answers, expected, strict=True))
        times.append(seconds)
    ours, theirs = (1e6 * it / REPEATS for it in (ours, min(times)))
    print(f"| One small query, compiled before | {ours:.0f} µs | {theirs:.0f} µs |", flush=True)


def peer(text, atoms, rows, form, compiles_once):
    """The seconds for all the rows, and the answers to the first."""
    resource.setrlimit(resource.RLIMIT_CPU, (PEER_SECONDS, PEER_SECONDS))
    queries = [Term.from_string(it) for it in atoms]
    rows = [{Term.from_string(atom): True for atom in row} for row in rows]
    once = 0
    if compiles_once:
        observable = [(it, None) for it in {atom for row in rows for atom in row}]
        once, circuit = timed(lambda: compiled(text, queries, observable, form))

    def answer(row):
        if compiles_once:
            return circuit.evaluate(evidence=row)
        return compiled(text, queries, list(row.items()), form).evaluate()

    seconds, answers = timed(lambda: [answer(it) for it in rows[:PEER_ROWS]])
    return once + seconds * ROWS / PEER_ROWS, [[it[q] for q in queries] for it in answers]


def time_peer(*arguments):
    """Its result, or None if it or its compiler has used up the time."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        try:
            return pool.submit(peer, *arguments).result()
        except (BrokenProcessPool, CompilationError):
            return None


def many_rows(path):
    worlds = problens.load(path).sample(*(f"'{it}'(_)" for it in LEAVES), n=ROWS)
    rows = [list(worlds.columns[it]) for it in worlds.to_numpy()]
    cases = [dict(atom.replace("'", "")[:-1].split("(") for atom in row) for row in rows]
    goals = [f"'{it}'('TRUE')" for it in ROOTS]
    ours, batch = timed(lambda: problens.load(path).batch(*goals, cases=cases))
    text = subprocess.check_output([sys.executable, "-m", "problens", "convert", path], text=True)
    for form, compiles_once in [("ddnnf", True), ("sdd", True), ("ddnnf", False)]:
        way = f"{form}, compiled {'once' if compiles_once else 'for each row'}"
        result = time_peer(text, goals, rows, form, compiles_once)
        for own, expected in zip(batch.probabilities, result[1] if result else [], strict=False):
            assert all(math.isclose(a, b, abs_tol=1e-5) for a, b in zip(own, expected, strict=True))
        theirs = f"{result[0]:.0f} s" if result else f"not {PEER_ROWS} rows in {PEER_SECONDS} s"
        print(f"| {ROWS} rows on alarm | {1000 * ours:.0f} ms | {theirs} ({way}) |", flush=True)


if __name__ == "__main__":
    print("| Workload | problens | ProbLog |\n|---|--:|--:|")
    small_query()
    many_rows(sys.argv[1])
