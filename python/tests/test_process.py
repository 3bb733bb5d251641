"""The package among other things: the command, threads, signals, notebooks and the manual."""

import doctest
import importlib.metadata
import json
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbclient
import nbformat
import pytest

import problens

COMMAND = Path(sys.executable).with_name("problens")
ENDLESS = "0.5::a. spin :- between(1, 1000000, X), between(1, 1000000, Y), X + Y < 0."


def test_the_wheel_carries_the_command() -> None:
    run = [str(COMMAND), "run", "examples/tutor.problog"]
    assert subprocess.check_output(run, text=True) == "passes: 0.7655\n"
    assert subprocess.run([*run, "--assert", "passes < 0.5"], check=False).returncode == 1
    version = subprocess.check_output([COMMAND, "--version"], text=True)
    assert version == f"problens {problens.__version__}\n"


def test_the_wheel_carries_the_licences_of_its_libraries() -> None:
    wheel = importlib.metadata.distribution("problens")
    notices = wheel.read_text("licenses/LICENSE-THIRD-PARTY") or ""
    assert re.search(r"^pyo3 \d", notices, re.MULTILINE) and "Daan Leijen" in notices


def test_the_command_serves_an_editor() -> None:
    request = '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}'
    with subprocess.Popen(
        [COMMAND, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        assert server.stdin and server.stdout
        server.stdin.write(f"Content-Length: {len(request)}\r\n\r\n{request}".encode())
        server.stdin.flush()
        length = int(server.stdout.readline().split()[1])
        server.stdout.readline()
        assert json.loads(server.stdout.read(length))["result"]["capabilities"]["hoverProvider"]


def test_the_command_starts_without_numpy() -> None:
    code = "import sys, problens.__main__; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_long_work_lets_other_threads_run_and_stops_at_ctrl_c() -> None:
    model = problens.Model(ENDLESS, timeout=3600)
    # The timer needs the interpreter's lock, so it fires only if the query has let go of that.
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        model.query("spin")
    signal.signal(signal.SIGINT, previous)
    assert model.probability("a") == 0.5


def test_waiting_for_a_busy_model_stops_at_ctrl_c() -> None:
    code = f"""
import os, signal, threading, problens
model = problens.Model({ENDLESS!r}, timeout=3600)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=model.query, args=["spin"], daemon=True).start()
try:
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    while True:
        model.query("a")
except KeyboardInterrupt:
    os._exit(0)
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=600)


def test_threads_may_share_a_model() -> None:
    model, weights = problens.Model("0.5::a. 0.5::b. c :- a, b."), [it / 64 for it in range(64)]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda it: model.probability("c", weights={"a": it}), weights)
    assert list(found) == [it / 2 for it in weights]


def test_the_manual_shows_what_happens(project: Path) -> None:
    page = (project / "docs/python.md").read_text()
    session = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    results = runner.run(doctest.DocTestParser().get_doctest(session, {}, "python.md", None, 0))
    assert results.failed == 0 and results.attempted > 20


def test_a_classifier_learns_digits_from_their_sums(project: Path) -> None:
    printed = subprocess.check_output([sys.executable, project / "python/examples/digit_sum.py"])
    assert float(printed.split()[-1]) > 0.95


def test_a_notebook_shows_answers_graphs_and_mistakes(project: Path) -> None:
    notebooks: Any = nbformat
    notebook = notebooks.read(project / "python/examples/notebook.ipynb", as_version=4)
    notebook.cells.append(notebooks.v4.new_code_cell("%%problog\na.\n1.5::b."))
    nbclient.NotebookClient(notebook, allow_errors=True, startup_timeout=600).execute()
    *shown, mistake = (output for cell in notebook.cells for output in cell.get("outputs", []))
    cell, posterior, explanation, batch = (it["data"]["text/html"] for it in shown)
    assert "<code>alarm</code></td><td>0.1446" in cell
    assert "burglary" in posterior and "<svg" in explanation and "<table" in batch
    assert "3 | 1.5::b." in mistake["traceback"][0]
