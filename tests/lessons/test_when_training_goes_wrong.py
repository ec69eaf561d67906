"""Lesson 11: wrong answers with their hints."""

import pytest

from teachflow import ops
from teachflow.notebook.checks import when_training_goes_wrong as check
from tests.lessons.test_notebooks import printed_after

PATIENTS = {
    check.patient_a: "rate too high",
    check.patient_b: "vanishing gradients",
    check.patient_c: "dead units",
    check.patient_e: "overfitting",
}


def test_the_spike_has_the_buttons_that_the_lesson_says_to_press():
    code = "for stop in spiky._history._stops():\n    print(stop.step, stop.landmark, stop.story)"
    printed = printed_after("when_training_goes_wrong", code)
    assert "\n25 Before it divide," in printed and "\n27 Spike" in printed


def brightest(x):
    return ops.max(x, axis=1, keepdims=True)


@pytest.mark.parametrize(("patient", "right"), PATIENTS.items())
def test_each_wrong_diagnosis_gets_a_hint_of_its_own(patient, right):
    assert patient(f" {right.upper()} ").outcome == "Correct"
    verdicts = [patient(wrong) for wrong in check.DIAGNOSES if wrong != right]
    assert {verdict.outcome for verdict in verdicts} == {"Not yet"}
    assert len({verdict.message for verdict in verdicts}) == 5
    assert not any(right in verdict.message for verdict in verdicts)


WRONG = {
    check.patient_a: [
        ("too fast", "Give one of these"),
        (3, "Give one of these"),
    ],
    check.patient_b: [
        ("rate too low", "Only the others are small"),
    ],
    check.patient_c: [
        ("vanishing gradients", "exactly 0"),
    ],
    check.patient_e: [
        ("dead units", "would not fall"),
    ],
    check.culprit: [
        (17, "its row in the batch"),
        (53 * 50 + 17, "only 52 whole batches"),
        (51 * 50 + 17, "the next batch"),
        (52 * 50, "also gives the row"),
        (5, "the next 50 pictures"),
    ],
    check.brighten: [
        (lambda x: x / brightest(x), "still gives 0 / 0"),
        (lambda x: x / brightest(x) + 1e-8, "still gives 0 / 0"),
        (lambda x: x / ops.maximum(brightest(x), 1.0), "nothing gets brighter"),
        (lambda x: x / (x.max(axis=1) + 1e-8), "keepdims"),
        (lambda x: x / ops.max(x), "whole batch"),
        (lambda x: x / (brightest(x) + 1), "tiny"),
    ],
}


def test_a_diagnosis_may_be_in_the_singular_or_name_the_learning_rate():
    assert check.patient_a("learning rate too high").outcome == "Correct"
    assert check.patient_b("vanishing gradient").outcome == "Correct"


def test_adding_a_little_to_the_divisor_is_accepted_too():
    assert check.brighten(lambda x: x / (brightest(x) + 1e-5)).outcome == "Correct"
