"""The examples in docstrings run, and the public functions spell out what they take."""

import doctest
import importlib
import inspect
import pkgutil
import typing

import pytest

import planted
from planted import local
from planted.specs.keywords import JobFields
from planted.specs.reading import ReadSettings
from planted.specs.requests import SolveRequest, SolveSettings, Upload
from planted.specs.results import Solution
from planted.specs.sweeps import SweepRequest, ThresholdRequest

FUNCTIONS = [getattr(planted, name) for name in planted.__all__ if name.islower()]
METHODS = [method for name, method in vars(planted.Client).items() if not name.startswith("_")]


def test_every_example_runs(api):
    runner = doctest.DocTestRunner()
    with planted.Client(api.url, progress=False) as client:
        for found in pkgutil.walk_packages(planted.__path__, "planted."):
            module = importlib.import_module(found.name)
            names = {"planted": planted, "client": client}
            for examples in doctest.DocTestFinder().find(module, extraglobs=names):
                runner.run(examples)
    assert runner.tries > 40 and not runner.failures


@pytest.mark.parametrize("function", FUNCTIONS + METHODS, ids=lambda each: each.__qualname__)
def test_it_has_an_example_and_typed_keywords(function):
    assert ">>>" in function.__doc__
    hints = typing.get_type_hints(function)
    assert set(hints) >= set(inspect.signature(function).parameters) - {"self"}
    assert typing.Any not in hints.values()


@pytest.mark.parametrize(
    ("function", "request_"),
    [
        (local.read, ReadSettings),
        (local.solve, SolveSettings),
        (local.score, Solution),
        (local.sweep, SweepRequest),
        (local.threshold, ThresholdRequest),
        (planted.Client.upload, Upload),
        (planted.Client.solve, SolveSettings),
        (planted.Client.score, Solution),
        (planted.Client.sweep, SweepRequest),
        (planted.Client.threshold, ThresholdRequest),
    ],
)
def test_the_keywords_are_the_fields_of_the_request(function, request_):
    parameters = inspect.signature(function).parameters
    for name, field in request_.model_fields.items():
        if name == "filename" and function is local.read:  # a path has its own
            continue
        default = parameters[name].default
        if default not in (None, inspect.Parameter.empty):
            assert planted.core.spec.plain(default) == field.default, name


def test_submit_takes_the_fields_of_every_job():
    kinds = (SolveRequest, SweepRequest, ThresholdRequest)
    assert set(JobFields.__annotations__) == {name for kind in kinds for name in kind.model_fields}
