"""Exact inference, gradients and explanations for ProbLog and Probalog programs.

>>> import problens
>>> model = problens.Model("0.5::rain. 0.5::hose. wet :- rain; hose.")
>>> model.probability("wet")
0.75
"""

from problens._answers import Answer, Answers
from problens._batch import Batch, Gradients
from problens._diagnostics import Diagnostic, InexactError, ModelError, ModelWarning
from problens._explanation import Explanation, FactSet
from problens._model import Fit, Model, load
from problens._native import VERSION
from problens._notebook import load_ipython_extension
from problens._tasks import Assigned, Likeliest, Parameter, Strategy
from problens._terms import Term

__version__ = VERSION

__all__ = [
    "Answer",
    "Answers",
    "Assigned",
    "Batch",
    "Diagnostic",
    "Explanation",
    "FactSet",
    "Fit",
    "Gradients",
    "InexactError",
    "Likeliest",
    "Model",
    "ModelError",
    "ModelWarning",
    "Parameter",
    "Strategy",
    "Term",
    "load",
    "load_ipython_extension",
]
