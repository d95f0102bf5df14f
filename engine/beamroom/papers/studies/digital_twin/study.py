from beamroom.papers.studies.definition import Study
from beamroom.papers.studies.digital_twin import figures, methods, training
from beamroom.papers.studies.digital_twin.settings import PRESETS, Recipe, System

STUDY = Study(
    name="digital-twin",
    title="Digital twin",
    system=System,
    recipe=Recipe,
    presets=PRESETS,
    learners=methods.LEARNERS,
    learn=training.learn,
    score=methods.score,
    training_chart=figures.training_chart,
    figures={"learning": figures.learning, "scenes": figures.scenes, "power": figures.power},
)
