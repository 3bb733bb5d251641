"""The cell magics `%%problog` and `%%probalog`, which `%load_ext problens` adds."""

from __future__ import annotations

from typing import Any

from problens._answers import Answers
from problens._model import Dialect, Model


def load_ipython_extension(shell: Any) -> None:
    """Called by IPython."""

    def register(dialect: Dialect) -> None:
        def run(line: str, cell: str) -> Answers | None:
            """Shows the answers of the model in this cell. A name after the magic keeps the model."""
            name = line.strip()
            if name and not name.isidentifier():
                raise ValueError(f"%%{dialect} takes only the name of a variable, not {name!r}")
            # The magic's own line is put back, so that lines are numbered as in the cell.
            model = Model(f"%%{dialect}\n{cell}", dialect=dialect)
            if name:
                shell.user_ns[name] = model
            return model.query() or None

        shell.register_magic_function(run, "cell", dialect)

    register("problog")
    register("probalog")
