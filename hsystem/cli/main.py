"""The entry point. Exit codes: 0 done; 1 done, but some rows failed or a check did not pass; 2 could not run."""

import gc
import io
import os
import sys
from typing import NoReturn

import typer

from hsystem.core.errors import HsystemError

_EXTRAS = {
    "train": "torch torchcrf transformers onnx gensim spacy",
    "risk": "sklearn imblearn xgboost lightgbm catboost scipy statsmodels matplotlib pymare joblib "
    "skl2onnx onnxmltools",
    "ray": "ray",
}


def application(only_plan: bool = False) -> typer.Typer:
    """`only_plan` spares a plan the time that the other commands take to import."""
    from hsystem.cli import plan

    # Rich's tracebacks can show local variables, and so a note.
    app = typer.Typer(callback=_hsystem, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.command()(plan.plan)
    if only_plan:
        return app
    from hsystem.cli import assess, batch, icp, kg, ner, pool, risk, serve, sparql

    app.command()(batch.batch)
    app.command()(serve.serve)
    app.command()(assess.evaluate)
    app.command()(sparql.sparql)
    app.add_typer(ner.app, name="ner")
    graph = typer.Typer(no_args_is_help=True, help="The knowledge graph: check it, export it, fit its weights.")
    graph.command()(kg.check)
    graph.command()(kg.export)
    graph.command()(assess.fit)
    app.add_typer(graph, name="kg")
    risk.app.command()(pool.pool)
    app.add_typer(risk.app, name="risk")
    app.add_typer(icp.app, name="icp")
    return app


def _hsystem() -> None:
    """From the record of an intracerebral haemorrhage to a cited plan."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # A redirected report must not lose its Chinese.
    if only_plan := sys.argv[1:2] == ["plan"]:
        _tune_for_one_plan()
    try:
        application(only_plan)()
    except HsystemError as error:
        _refuse(str(error))
    except OSError as error:
        _refuse(f"{error.filename or 'a file'}: {error.strerror or type(error).__name__}")
    except ModuleNotFoundError as error:
        extra = next((extra for extra, modules in _EXTRAS.items() if error.name in modules.split()), None)
        if extra is None:
            raise
        _refuse(
            f'this command needs the {extra} extra: in the checkout, run pip install -c constraints.txt ".[{extra}]"'
        )
    finally:
        gc.freeze()  # Python need not look for garbage on its way out.


def _tune_for_one_plan() -> None:
    """Python's and the libraries' defaults suit a long run. This one lasts under a second, most of it loading."""
    gc.set_threshold(1_000_000)  # More objects than a plan makes. Nearly all of them are needed until it ends.
    sys.setswitchinterval(0.0002)  # At 5 ms, the thread that loads the tagger spends its time waiting for its turn.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would spin on the other cores.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # Looking for them opens every installed package.


def _refuse(message: str) -> NoReturn:
    typer.echo(f"hsystem: {message}", err=True)
    sys.exit(2)
