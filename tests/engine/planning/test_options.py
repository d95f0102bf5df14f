"""The choice among options, from figures that are written here, with nothing solved."""

from dataclasses import fields, replace

import pytest

from beamroom import open_scene
from beamroom.api.planning import QuestionOptions
from beamroom.experiments.results import Cell
from beamroom.planning.decision import Decision
from beamroom.planning.draws import Design
from beamroom.planning.options import ANTENNAS, AS_IT_IS, HARDWARE, PANEL, PANEL_MOVED, STATION_MOVED, Offer, Option
from beamroom.planning.question import Question
from beamroom.planning.report.words import _radio_text
from beamroom.solvers.settings import Settings


def decision_among(*standings):
    """Each standing is an offer, the fraction of users served, and the time at the target."""
    design = Design(open_scene("arena"), Settings())
    options = []
    for offer, served, at_target in standings:
        run = {"served": served, "time_at_target": at_target, "mean_headset_mbps": 9.0, "headset_mbps": [9.0]}
        cell = Cell("", None, {0: run, 1: run})
        options.append(Option(offer, None, design.scenario, dict.fromkeys(HARDWARE, cell)))
    return Decision(design, Question(), 5.0, options)


@pytest.mark.parametrize(
    ("offer", "headline"),
    [
        (Offer(PANEL_MOVED), "Buy nothing: move the IRS."),
        (Offer(STATION_MOVED), "Buy nothing: move the base station."),
        (Offer(ANTENNAS, 12), "Buy 12 antennas."),
        (Offer(PANEL, 48), "Buy a 48x48 panel."),
        (Offer(replace(PANEL, name="{size}x{size} surface moved"), 48), "Buy a 48x48 surface moved."),
    ],
)
def test_the_headline_follows_from_the_kind_and_not_from_the_name(offer, headline):
    assert decision_among((Offer(AS_IT_IS), 1, 0.2), (offer, 1, 1)).conclusion.headline == headline


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, "in 8 sub-bands, 30 dBm, 1% airtime in up to 64 turns 10 µs apart, the rs scheme and perfect channel"),
        ({"radio.turns": 1, "radio.csi_age_ms": 2}, "one turn, the rs scheme and channel knowledge that is 2 ms old."),
        ({"radio.csi_error": 0.01, "radio.csi_age_ms": 2}, "that has an error of 0.01 and is 2 ms old."),
    ],
)
def test_a_report_states_the_link_and_what_is_known_of_the_channels(changes, words):
    design = Design(open_scene("arena", changes), Settings())
    assert words in _radio_text(replace(decision_among((Offer(AS_IT_IS), 1, 1)), design=design))


def test_serving_more_users_beats_more_time_at_the_target():
    found = decision_among((Offer(AS_IT_IS), 0.5, 0.3), (Offer(ANTENNAS, 12), 0.75, 0.7), (Offer(PANEL, 8), 1, 0.1))
    assert found.choice().name == "8x8 panel"


def test_every_option_can_be_priced_by_the_name_that_is_shown():
    offers = Question().offers(open_scene("arena").scenario)
    wanted = {offer: 10.0 + number for number, offer in enumerate(offers)}
    question = Question(prices={offer.name: price for offer, price in wanted.items()})
    assert Offer(PANEL_MOVED) in offers
    assert question.prices_of(offers) == wanted


def test_the_typed_keywords_are_the_questions():
    assert list(QuestionOptions.__annotations__) == [field.name for field in fields(Question)]
