import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcagent.agent.slots import Misfit, bind

TASK = "Make a poster for Alan Kay, who won in 2003."
TYPED = ["Alan Kay", "Turing Award 2003\nA poster by us", "alan_kay.pptx"]


def retyped(old_task, typed, new_task):
    slots = bind(old_task, typed, new_task)
    return [slots.fill(text) for text in typed]


@pytest.mark.parametrize(
    "task",
    ["Make a poster for Barbara Liskov, who won in 2008.", " make a  Poster for Barbara Liskov, who won in 2008"],
)
def test_values_are_replaced_wherever_they_were_typed(task):
    assert retyped(TASK, TYPED, task) == ["Barbara Liskov", "Turing Award 2008\nA poster by us", "barbara_liskov.pptx"]


@given(st.text("ab\\1$&[é你 ", min_size=1).map(str.strip).filter(bool), st.integers(0, 9999))
def test_any_value_arrives_exactly(name, year):
    typed = retyped(TASK, TYPED, f"Make a poster for {name}, who won in {year}.")
    assert typed[:2] == [name, f"Turing Award {year}\nA poster by us"]


def test_swapped_values_are_not_replaced_twice():
    assert retyped("From Lyon to Nice", ["Lyon", "Nice"], "From Nice to Lyon") == ["Nice", "Lyon"]


def test_a_value_is_not_replaced_inside_a_longer_one():
    assert retyped("Order 1 box", ["1", "Room 101"], "Order 7 box") == ["7", "Room 101"]


@pytest.mark.parametrize(
    ("old_task", "typed", "new_task", "now"),
    [
        ('A talk given by "the seminar"', "Held by the seminar", 'A talk given by "our group"', "Held by our group"),
        ("Greet Kay, Yale", "Dear Kay Yale", "Greet Yao, Tsinghua", "Dear Yao Tsinghua"),
        ("Greet mccarthy", "Dear McCarthy", "Greet Liskov", "Dear Liskov"),
    ],
)
def test_a_value_is_found_although_it_was_typed_with_other_punctuation_or_case(old_task, typed, new_task, now):
    assert retyped(old_task, [typed], new_task) == [now]


def test_a_new_value_that_would_reach_no_step_is_refused():
    with pytest.raises(Misfit, match="no step types"):
        bind("Greet Alan Kay", ["Dear Alan/Kay"], "Greet Andrew Yao")


def test_text_without_spaces():
    assert retyped("为姚期智做一张海报", ["姚期智", "姚期智.pptx"], "为高德纳做一张海报") == ["高德纳", "高德纳.pptx"]


def test_numbers_and_quotes_settle_where_a_value_ends():
    assert retyped("Poster: Kay, 2003", ["Kay", "2003"], "Poster: Hinton, LeCun, 2018") == ["Hinton, LeCun", "2018"]
    assert retyped("Poster: Kay, Yale", ["Kay", "Yale"], 'Poster: "Hinton, LeCun", Toronto') == [
        "Hinton, LeCun",
        "Toronto",
    ]


@pytest.mark.parametrize(
    ("old_task", "typed", "new_task", "complaint"),
    [
        (TASK, TYPED[:1], "Book a flight", r"Make a poster for \[Alan Kay\], who"),
        (TASK, TYPED[:1], "Make a poster for Barbara Liskov, who won in 2008.", "does not fit"),
        (TASK, ["hello"], "Make a poster for Barbara Liskov, who won in 2003.", "no slots"),
        ("Poster: Kay, Yale", ["Kay", "Yale"], "Poster: Hinton, LeCun, Toronto", "two ways"),
        ("Greet Kay and thank Kay", ["Kay"], "Greet Yao and thank Allen", "does not fit"),
        ("a b c d e f end", list("abcdef"), "x " * 5000 + "end", "too many ways"),
    ],
    ids=range(6),
)
def test_a_task_that_does_not_fit_is_refused_with_the_reason(old_task, typed, new_task, complaint):
    with pytest.raises(Misfit, match=complaint):
        bind(old_task, typed, new_task)
