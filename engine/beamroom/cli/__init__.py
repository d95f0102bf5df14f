"""The commands. Each imports the engine only when it runs."""

import typer

from beamroom.cli import (
    corpus,
    experiments,
    export,
    glitches,
    links,
    planning,
    plans,
    prediction,
    probe,
    reproduce,
    solving,
    studies,
    traces,
    train,
)


def make_app() -> typer.Typer:
    app = typer.Typer(
        help="A what-if tool for wireless VR with rate splitting and reflecting surfaces.\n\n"
        "With no command, or with just a scenario or snapshot, it opens the window.",
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "token_normalize_func": str.lower},
    )
    for command in (
        solving.run,
        solving.solve,
        solving.score,
        export.export,
        experiments.compare,
        experiments.sweep,
        experiments.plot,
        reproduce.reproduce,
        planning.place,
        planning.decide,
        studies.study,
        train.train,
        traces.traces,
        prediction.predict,
        links.links,
        glitches.glitches,
        probe.probe,
        corpus.corpus,
    ):
        app.command()(command)
    app.command("import")(plans.import_plan)
    return app
