"""Which parts of a task become parameters, what they are called, and which texts they stand in."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pcagent.core.patterns import matches, unescape
from pcagent.workflow.parameters import Parameters, Use, propose
from pcagent.workflow.templates import Values


def typed(text, label=""):
    return Use(text, "entered", label)


def clicked(text, column=""):
    return Use(text, "named", column)


def proposed(task, *uses):
    proposal = propose(task, uses)
    return proposal.template([*proposal.certain, *proposal.likely])


def parameters(task, *uses):
    return Parameters(*proposed(task, *uses), uses)


def entries(task, *uses):
    """Each template, and a question mark after one that is doubtful."""
    known = parameters(task, *uses)
    found = (known.entered(use.text, use.label) for use in uses if use.how == "entered")
    return [f"{template} ?" if doubt else template for template, doubt in found]


@pytest.mark.parametrize(
    ("task", "uses", "template"),
    [
        ("Open INV-0007", [clicked("INV-0007")], "Open {id}"),
        ("Open INV-0007", [clicked("INV-0007", "Invoice no.")], "Open {invoice_no}"),
        ("Open the invoice INV-0007", [clicked("INV-0007")], "Open the invoice {invoice}"),
        ("Approve the request of Tomas Brandt", [Use("Tomas Brandt", "beside")], "Approve the request of {name}"),
        ("Look up Alan Kay", [typed("Alan Kay", "Search")], "Look up {name}"),
        ("Open Tomas Brandt", [typed("Tomas", "Search"), clicked("Tomas Brandt")], "Open {name}"),
        ("Send the parcel to Ada King", [typed("Ada King")], "Send the parcel to {name}"),
        ("Greet Kay and thank Yao", [typed("Kay"), typed("Yao")], "Greet {name} and thank {name2}"),
        ("Add a tag called urgent", [typed("urgent")], "Add a tag called {tag}"),
        ("Set the width to 80", [typed("80")], "Set the width to {width}"),
        ("Order 100 lamps", [typed("100")], "Order {lamps} lamps"),
        ("Copy A2", [clicked("A2")], "Copy {cell}"),
        ("Copy AB12", [clicked("AB12", "AB")], "Copy {id}"),
        ("Mail a.pdf to bo@x.org", [typed("a.pdf"), typed("bo@x.org")], "Mail {file} to {email}"),
        ("Book 2024-03-25", [typed("Due 25/03/2024")], "Book {date}"),
        ("Add Li Na", [typed("Na", "Last name"), typed("Li", "First name:")], "Add {first_name} {last_name}"),
        ("添加 王芳", [typed("王芳", "客户名称：")], "添加 {客户名称}"),
        ("Save the file", [Use("Save", "named", is_data=False)], "Save the file"),
        ("Tick Terms on the form", [Use("", "ticked", "Terms")], "Tick Terms on the form"),
    ],
)
def test_a_value_is_found_and_well_named(task, uses, template):
    assert proposed(task, *uses)[0] == template


@pytest.mark.parametrize(
    ("task", "value", "text", "template"),
    [
        ("Order 100 lamps", "100", "100 Main Street", "100 Main Street"),
        ("Order 100 lamps", "100", "Suite 100", "Suite 100"),
        ("Order 100 lamps", "100", "Please send 100 lamps", "Please send {x} lamps"),
        ("Order 100 lamps", "100", "order_100.pdf", "order_{x}.pdf"),
        ("Order 100 lamps", "100", "Invoice for 100 pieces", "Invoice for 100 pieces ?"),
        ("Order 100 lamps", "100", "192.168.1.100", "192.168.1.100 ?"),
        ("Order 1 box", "1", "Room 101, 1.5 m", "Room 101, 1.5 m"),
        ("Order 1 box", "1", "A-1", "A-1 ?"),
        ("Pay 25", "25", "25.00", "25.00 ?"),
        ("Report on 2024", "2024", "01/01/2024", "01/01/2024 ?"),
        ("Invite Will to lunch", "Will", "Dear Will,\nWill you come? I will.", "Dear {x},\nWill you come? I will."),
        ("Invite Ada to lunch", "Ada", "Ada you are invited", "Ada you are invited ?"),
        ("Book May", "May", "You may come", "You may come"),
        ("Invite Kay", "Kay", "notes on kay", "notes on kay ?"),
        ("Ship to York", "York", "New York", "New York ?"),
        ("Make an invoice for Acme", "Acme", "Acme Invoice", "{x} Invoice"),
        ("Add Alan Kay", "Alan Kay", "Alan Kay\n", "{x}\n"),
        ("Add Alan Kay", "Alan Kay", "Kay, Alan", "{x|word 2 of 2}, {x|word 1 of 2}"),
        ("Add Alan Kay", "Alan Kay", "AlanKay2024.pdf", "{x|join}2024.pdf"),
        ("Add Alan Kay", "Alan Kay", "Dear Mr Kay, hello", "Dear Mr {x|word 2 of 2}, hello"),
        ("Add Alan Kay", "Alan Kay", "alan@x.org", "{x|word 1 of 2|lower}@x.org"),
        ("Add Alan Kay", "Alan Kay", "akay@x.org", "akay@x.org ?"),
        ("Add Alan Kay", "Alan Kay", "We do hope to see you soon, Alan", "We do hope to see you soon, Alan ?"),
        ("Add Acme Canada", "Acme Canada", "Canada", "Canada ?"),
        ("Add Acme Corp", "Acme Corp", "bo@acme.com", "bo@acme.com ?"),
        ("Open 20240325", "20240325", "20240325", "{x}"),
        ("Book 03/04/2024", "03/04/2024", "04/03/2024", "{x|date %d/%m/%Y or %m/%d/%Y} ?"),
    ],
)
def test_a_value_in_a_longer_text_is_meant_or_stays_or_is_doubted(task, value, text, template):
    assert entries(task, typed(value, "X"), typed(text, "Note"))[1] == template


def test_a_name_that_is_only_in_prose_changes_where_it_is_a_name():
    assert entries("Invite Will", typed("Dear Will, I will call.")) == ["Dear {name}, I will call."]


def test_two_equal_values_go_each_to_its_own_field_in_whatever_order():
    uses = typed("2", "Children"), typed("2", "Adults"), typed("2 children, 2 adults", "Note")
    task = "Book 2 adults and 2 children"
    assert proposed(task, *uses)[0] == "Book {adults} adults and {children} children"
    assert entries(task, *uses) == ["{children}", "{adults}", "{children} children, {adults} adults"]
    assert entries("Go from Nice to Nice", typed("Nice", "To"), typed("Nice", "From")) == ["{to}", "{from}"]


def test_two_equal_values_that_nothing_tells_apart_are_doubted():
    assert entries("Enter 5, 5", typed("5", "Top"), typed("5", "Left")) == ["{number} ?", "{number2} ?"]
    assert parameters("Enter 5, 5", typed("5"), typed("5")).message("Now at 5") == "Now at {*}"


def test_one_value_in_two_fields():
    assert entries("Order 1 box", typed("1", "Floor"), typed("1", "Boxes")) == ["1", "{boxes}"]
    assert entries("Order 1 box", typed("1", "Floor"), typed("1", "Quantity")) == ["{box} ?"] * 2
    assert entries("Add bo@x.org", typed("bo@x.org", "Email"), typed("bo@x.org", "Again")) == ["{email}"] * 2


def test_a_name_that_is_one_parameter_is_split_over_two_fields():
    uses = typed("Li", "Family"), typed("Ming", "Given")
    known = Parameters("Add {name}", {"name": "Li Ming"}, uses)
    assert [known.entered(use.text, use.label) for use in uses] == [
        ("{name|word 1 of 2}", None),
        ("{name|word 2 of 2}", None),
    ]


def test_each_yes_belongs_to_its_own_check_box():
    boxes = [Use("", "ticked", label) for label in ("Newsletter", "Terms", "Admin")]
    known = parameters("Sign up with terms yes and newsletter yes", *boxes)
    assert [known.answer_for(box.label, True) for box in boxes] == ["newsletter", "terms", None]


@pytest.mark.parametrize(
    ("name", "peers", "pattern"),
    [
        ("ann lee", [], "{name}"),
        ("Ann Lee <ann@x.org>", [], "{name} <{*}>"),
        ("Edit: Ann Lee", [], "Edit: {name}"),
        ("Sales, Ann Lee, open", ["Legal, Bo Ek, open"], "{*}, {name}, open"),
        ("Order 17 of Ann Lee {new}", [], "Order {#} of {name} {{new}}"),
        ("Joann Lee", [], "Joann Lee"),
        ("Page 1", [], "Page 1"),
    ],
)
def test_a_name_is_sought_by_its_value_and_not_by_what_else_its_record_has(name, peers, pattern):
    assert parameters("Give Ann Lee 1 box", clicked("Ann Lee"), typed("1")).sought(name, peers) == pattern


def test_a_message_has_the_new_values_but_keeps_its_own_words():
    known = parameters("Send Will 2 boxes", typed("Will"), typed("2"))
    assert known.message("Will will get 2 boxes by 2.30") == "{name} will get {boxes} boxes by 2.30"


PHRASES = st.lists(
    st.sampled_from([*"12 ,.{}*|@_-", "Ann", "Ann Lee", "lee", "é", "你", "3/4/2024", "Dear "]), max_size=7
)


@given(PHRASES.map("".join), PHRASES.map("".join), PHRASES.map("".join))
def test_with_its_own_values_a_template_gives_the_demonstrations_text_again(first, second, text):
    task, uses = f"Add {first} to {second}", [typed(first), clicked(second), typed(text)]
    template, examples = proposed(task, *uses)
    known, values = Parameters(template, examples, uses), Values(examples, examples)
    assert unescape(values.fill(template)) == task
    assert unescape(values.fill(known.entered(text, "")[0])).lower() == text.lower()
    assert all(
        matches(values.fill(pattern), text, any_case=True) for pattern in (known.sought(text), known.message(text))
    )
