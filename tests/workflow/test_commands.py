"""A workflow's steps, and targets with a point, for a scripted stand-in for the model in a real browser."""

from contextlib import closing
from dataclasses import replace

import pytest

from pcagent.app import running
from pcagent.app.approval import Approval
from pcagent.app.compiling import compile_episode
from pcagent.app.options import RunOptions
from pcagent.app.settings import Settings
from pcagent.desktop.session import Session
from tests.support.bench import Bench
from tests.support.samples import element, recorded


@pytest.fixture(scope="module")
def order(tmp_path_factory, site):
    with closing(Bench(tmp_path_factory.mktemp("files"))) as bench:
        bench.open_page(f"{site}/order.html")
        yield bench


def batch(*actions, thought="I see it."):
    return f"Thought: {thought}\n" + "\n".join(f"Action: {action}" for action in actions)


def test_a_point_settles_what_words_cannot_and_is_checked_against_them(order):
    locate = order.grounder.locate
    second = order.point("the second Details button")
    pay = next(element for element in order.desktop.elements() if element.name == "Pay").box.centre
    swatch = order.point("the first Details button")._replace(x=100)
    assert locate('the "Details" button').verdict == "ambiguous"
    assert locate(f'the "Details" button at {second}').point == second
    assert locate(f"the blue swatch at {swatch}").point == swatch
    assert locate(f'the "Name" field at {second}').point == order.point('the "Name" field')
    refusals = {
        f'the "Export" button at {second}': 'reports the button "Details" there',
        f"the country list at {second}": "The words fit",
        f"the last button in that line at {pay}": "disabled",
        "the blue swatch at (5000, 1)": "outside",
    }
    for description, reason in refusals.items():
        assert reason in locate(description).reason


def test_a_form_is_filled_in_one_reply_and_each_value_is_read_back(order, model):
    steps = 'fill "Name" with: Ada {x}', 'choose "Portugal" in "Country"', 'tick "Wrap"', 'tick "Newsletter"'
    model.replies += [
        batch("read page", thought="Note: it is an order."),
        batch('fill "Zip" with: 12345', 'click element: the "Details" button'),
        batch('choose "Poland" in "Country"'),
        batch(*steps, 'scroll to "Order now"', 'click element: the "Order now" button', "finish"),
    ]
    options = RunOptions(fresh=True, expects=["text:Ada {x},Portugal,true,true"])
    settings = Settings(base_url=model.url, model=model.name, controls=5)
    approval, session = Approval(options, settings, print), Session(order.desktop, order.files, shared=False)
    with approval.supervising(session) as supervisor:
        runner = running.Runner(options, settings)
        episode = runner.attempt(running.assign("Order", options, settings), session, supervisor, print)

    assert (bool(episode.end.evidence), len(model.requests)) == (True, 4)
    assert all(text in model.said(0) for text in ('button "Pay": disabled', 'field "Name": old', " more"))
    assert 'Did: choose "Portugal" in "Country"' not in model.said(3)
    assert [step.command for step in episode.steps if step.command][2:5] == list(steps[:2] + steps[3:])
    assert "next working day. Please read the terms of the sale first, and quote the code K-4711." in model.said(3)
    assert '`fill "Zip" with: 12345`, and it was NOT done. It holds "123"' in model.said(2)
    assert all(text in model.said(3) for text in ('"Poland" is not offered. In view: ', "- it is an order."))


@pytest.mark.parametrize(("command", "appends"), [('fill "Name" with: Ada', False), (None, True)])
def test_a_planners_fill_is_compiled_to_replace_the_text_and_plain_typing_to_add_to_it(library, command, appends):
    click = "click (20, 20)", {"elements": (replace(element("entry", "Name"), editable=True),), "command": command}
    workflow = compile_episode(recorded(library, "Greet Ada", click, "type text: Ada")).workflow
    assert [step.append for step in workflow.steps if step.verb == "fill"] == [appends]


@pytest.mark.parametrize(("held", "appends"), [("", False), ("Dear ", True)])
def test_a_runs_click_and_typing_add_to_a_field_only_if_it_held_a_text(library, held, appends):
    click = "click (20, 20)", {"elements": (element("entry", "Name", editable=True, text=held),)}
    workflow = compile_episode(recorded(library, "Greet Ada", click, "type text: Ada", origin="agent")).workflow
    assert [step.append for step in workflow.steps if step.verb == "fill"] == [appends]
