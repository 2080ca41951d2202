"""Prints a job's steps, in the form that Trial compares."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

failed: list[str] = []


@contextmanager
def step(name: str) -> Iterator[None]:
    """An error ends only its step, so that one run shows every fault."""
    print("==", name, flush=True)
    try:
        yield
    except Exception as error:
        print("FAILED", type(error).__name__, str(error)[:1500])
        failed.append(name)


def run(function: Callable[[], None]) -> None:
    """Runs a function at once, as the step of its name."""
    with step(function.__name__.replace("_", " ")):
        function()


def finish() -> None:
    """On PostgreSQL, a failed step fails the job."""
    if failed and os.environ.get("EVERY_STEP_MUST_PASS") == "true":
        sys.exit(f"failed steps: {failed}")
