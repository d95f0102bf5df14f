from beamroom.papers.studies.definition import Study
from beamroom.papers.studies.edge_caching import figures, methods, training
from beamroom.papers.studies.edge_caching.policies import LEARNERS
from beamroom.papers.studies.edge_caching.settings import PRESETS, WITH_TRACES, Recipe, System

STUDY = Study(
    name="edge-caching",
    title="Federated edge caching",
    system=System,
    recipe=Recipe,
    presets=PRESETS,
    learners=tuple(LEARNERS),
    learn=training.learn,
    score=methods.score,
    training_chart=figures.training_chart,
    figures={"learning": figures.learning, "cache-size": figures.cache_size},
    with_traces=WITH_TRACES,
)
