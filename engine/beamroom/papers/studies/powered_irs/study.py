from beamroom.papers.studies.definition import Study
from beamroom.papers.studies.powered_irs import figures, methods, training
from beamroom.papers.studies.powered_irs.settings import PRESETS, Recipe, System

STUDY = Study(
    name="powered-irs",
    title="Self-powered IRS",
    system=System,
    recipe=Recipe,
    presets=PRESETS,
    learners=figures.LEARNERS,
    learn=training.learn,
    score=methods.score,
    training_chart=figures.training_chart,
    figures={"learning": figures.learning, "placement": figures.placement, "size": figures.size},
)
