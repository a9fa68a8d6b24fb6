import pytest

from vault.model.sensitivity import is_sensitive

SENSITIVE = [
    "I have type 2 diabetes.",
    "The user was diagnosed with coeliac disease",
    "Mum has cancer",
    "I take sertraline every morning",
    "Takes 20 mg of something for sleep",
    "My therapist is on leave",
    "I’m pregnant",
    "My salary is 84,000",
    "The user earns $90k",
    "I owe my brother £4,000",
    "I'm behind on rent",
    "We filed for bankruptcy",
    "I was arrested in 2019",
    "I'm going through a divorce",
    "The custody hearing is on Monday",
    "I am gay",
    "He is having an affair",
    "I've been feeling really lonely",
    "My father passed away in June",
]
ORDINARY = [
    "Add a health check endpoint",
    "The budget for Q3 is $40,000",
    "Deploy the payments service",
    "Diagnose the flaky test",
    "I'm vegetarian",
    "We have a lot of technical debt",
    "The salary column is nullable",
    "We have a diabetes dataset to clean",
    "Legal wants the licence reviewed",
    "I'm anxious to ship this",
    "The worker died overnight",
    "The button is disabled",
    "My mortgage calculator needs tests",
    "I make 3 commits a day",
    "The outage was diagnosed with tcpdump",
    "I had a stroke of luck",
]


@pytest.mark.parametrize("text", SENSITIVE)
def test_a_persons_private_matters_are_sensitive(text):
    assert is_sensitive(text)


@pytest.mark.parametrize("text", ORDINARY)
def test_work_on_the_same_topics_is_not(text):
    assert not is_sensitive(text)
