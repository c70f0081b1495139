"""What is tried again, what is looked up, and what is left for the person. A ? marks a row that is possibly done."""

import threading
import time

import pytest

from pcagent.batch import outcomes as settling
from pcagent.batch import queue
from pcagent.batch.queue import Policy
from pcagent.batch.results import Result, summary, tabulate
from pcagent.core.errors import UserError
from pcagent.core.steps import End
from pcagent.store.locking import remove
from tests.support.batches import CRASH, KILL, MODELS_CLICK, PASSWORD, SAVE, SEARCH, TYPE, Job, answers, fails, outcomes

WITH_LOOKUP = Policy(marks_commits=True, has_lookup=True)


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.setattr(queue, "LOOKUP_DELAY_SECONDS", 0)
    (path := tmp_path / "in.csv").write_text("name\nAl\nBo\n")
    return Job(path)


@pytest.mark.parametrize(
    ("tries", "tried", "outcome"),
    [
        ([(TYPE, CRASH)], 2, "finished"),
        ([fails(TYPE, SEARCH)], 2, "finished"),
        ([fails(TYPE, why="Al is gone at 10:15"), fails(TYPE, why="Al is gone at 10:16")], 2, "failed"),
        ([fails(TYPE, why=why) for why in ("one", "two", "three", "four")], 3, "failed"),
        ([(TYPE, SAVE, CRASH)], 1, "interrupted?"),
        ([fails(TYPE, SAVE)], 1, "failed?"),
        ([(TYPE, SAVE, End("stuck"))], 1, "failed?"),
        ([(TYPE, MODELS_CLICK, CRASH)], 1, "interrupted?"),
        ([answers("not found")], 1, "answered"),
    ],
)
def test_only_a_row_that_has_not_committed_is_tried_again(job, tries, tried, outcome):
    job.script["Al"] = list(tries)
    assert outcomes(job.run()) == [outcome, "finished"]
    assert job.tried == [*["Al"] * tried, "Bo"]
    assert job.due() == []
    assert job.due(retry_failed=True) == ([("Al",)] if outcome == "failed" else [])
    assert job.due(redo=frozenset({1})) == [("Al",)]


def test_with_no_step_that_commits_any_input_may_have_changed_something(job):
    job.policy, job.script["Al"], job.script["Bo"] = Policy(), [fails(TYPE)], [fails()]
    assert (outcomes(job.run()), job.tried) == (["failed?", "finished"], ["Al", "Bo", "Bo"])


def test_a_retry_that_is_asked_for_and_fails_as_before_is_not_repeated(job):
    job.script["Al"] = [fails(TYPE)] * 4
    job.run()
    assert (outcomes(job.run(retry_failed=True)), job.tried) == (["failed", "finished"], ["Al"])


def test_on_the_users_screen_nothing_is_tried_again_or_looked_up_until_the_next_start(job):
    job.policy, job.script["Al"], job.script["Bo"] = WITH_LOOKUP, [fails(TYPE)], [(SAVE, CRASH)]
    assert (outcomes(job.run(fresh_desktops=False)), job.tried) == (["failed", "interrupted?"], ["Al", "Bo"])
    job.script["Bo?"] = [answers("done")]
    assert (outcomes(job.run(fresh_desktops=False)), job.tried) == (["failed", "finished"], ["Bo?"])


@pytest.mark.parametrize(("steps", "outcome"), [((), "finished"), ((TYPE,), "finished"), ((SAVE,), "interrupted?")])
def test_the_next_start_does_a_killed_row_again_if_that_is_safe(job, steps, outcome):
    job.script["Al"] = [(*steps, KILL)]
    assert job.run() is None
    assert outcomes(job.run()) == [outcome, "finished"]


def test_a_row_that_is_killed_each_time_is_given_up(job):
    job.script["Al"] = [(TYPE, KILL)] * 4
    assert [job.run() for _ in range(3)] == [None] * 3
    assert (outcomes(job.run()), job.tried) == (["failed", "finished"], ["Bo"])


def test_a_stop_uses_up_no_try(job):
    job.script["Al"] = [(TYPE, End("stopped"))] * 4
    for _ in range(4):
        assert (outcomes(batch := job.run()), batch.complete) == (["pending", "pending"], False)
    assert outcomes(job.run()) == ["finished", "finished"]


@pytest.mark.parametrize("doubt", ["a power cut", "no episode"])
def test_a_killed_row_is_not_safe_if_its_last_steps_may_be_lost(job, library, monkeypatch, doubt):
    job.script["Al"] = [(TYPE, KILL)]
    job.run()
    if doubt == "no episode":
        remove(library.folders()[0])
    else:
        monkeypatch.setattr(settling.psutil, "boot_time", time.time)
    assert outcomes(job.run()) == ["interrupted?", "finished"]


@pytest.mark.parametrize("end", [CRASH, KILL])
@pytest.mark.parametrize(
    ("lookups", "then", "outcome"),
    [
        ([answers("done")], ["Al?"], "finished"),
        ([answers("not done")], ["Al?", "Al"], "finished"),
        ([(CRASH,), answers("done")], ["Al?", "Al?"], "finished"),
        ([answers("perhaps")], ["Al?"], "interrupted?"),
        ([fails(), fails()], ["Al?", "Al?"], "interrupted?"),
    ],
)
def test_a_lookup_settles_a_row_that_is_possibly_done(job, end, lookups, then, outcome):
    job.policy, job.script["Al"], job.script["Al?"] = WITH_LOOKUP, [(SAVE, end)], list(lookups)
    batch = job.run() or job.run()
    assert (outcomes(batch), job.tried[job.tried.index("Bo") + 1 :]) == ([outcome, "finished"], then)


def test_a_row_that_the_application_rejects_ends_as_failed_and_safe(job):
    job.policy, job.script["Al"], job.script["Al?"] = WITH_LOOKUP, [fails(SAVE)] * 3, [answers("not done")] * 3
    assert (outcomes(job.run()), job.tried) == (["failed", "finished"], ["Al", "Bo", "Al?", "Al", "Al?"])


def test_a_lookup_cannot_tell_a_row_from_its_double(job):
    job.path.write_text("name\nAl\nAl\n")
    job.policy, job.script["Al"], job.script["Al?"] = WITH_LOOKUP, [(SAVE, CRASH)], [answers("done")]
    assert outcomes(job.run()) == ["interrupted?", "finished"]


def test_a_lookup_leaves_the_server_time_to_finish(job, monkeypatch):
    monkeypatch.setattr(queue, "LOOKUP_DELAY_SECONDS", 3600)
    job.stop, waits = threading.Event(), []
    monkeypatch.setattr(job.stop, "wait", waits.append)
    job.policy, job.script["Bo"], job.script["Bo?"] = WITH_LOOKUP, [(SAVE, CRASH)], [answers("done")]
    job.run()
    assert (job.tried, [round(seconds / 3600) for seconds in waits]) == (["Al", "Bo", "Bo?"], [0, 0, 1])


@pytest.mark.parametrize(("is_alike", "failures"), [(True, 3), (False, 10)])
def test_the_work_stops_after_three_rows_that_fail_alike_or_ten_that_fail(job, is_alike, failures):
    names = [f"Name{letter}" for letter in "abcdefghijkl"]
    job.path.write_text("\n".join(["name", *names]))
    for step, name in enumerate(names):
        job.script[name] = [fails(TYPE, why=f'`fill "{name}"`: not there', at=2 if is_alike else step)] * 2
    batch = job.run()
    assert outcomes(batch) == ["failed"] * failures + ["pending"] * (12 - failures)
    assert f"{failures} rows in a row" in batch.error.problem


@pytest.mark.parametrize(("fresh_desktops", "tries"), [(True, 2), (False, 1)])
def test_a_wrong_password_stops_the_work_and_fails_no_row(job, fresh_desktops, tries):
    job.policy, job.script["Al"] = Policy(set_up_steps=2), [fails(PASSWORD)] * 2 * tries
    for _ in range(2):
        batch = job.run(fresh_desktops)
        assert (outcomes(batch), job.tried) == (["pending", "pending"], ["Al"] * tries)
        assert "lock the account" in batch.error.problem
    assert outcomes(job.run(fresh_desktops)) == ["finished", "finished"]


def test_a_sign_in_that_fails_now_and_then_stops_nothing(job):
    job.policy, job.script["Al"], job.script["Bo"] = Policy(set_up_steps=2), [fails(PASSWORD)], [fails(PASSWORD)]
    assert (outcomes(job.run()), job.tried) == (["finished", "finished"], ["Al", "Al", "Bo", "Bo"])


def test_answers_are_no_failures(job):
    job.path.write_text("name\n" + "Al\n" * 12)
    job.script["Al"] = [answers("not found")] * 12
    batch = job.run()
    assert (outcomes(batch), batch.error, job.said[0]) == (["answered"] * 12, None, "row 1, Al: answered. not found")


def test_a_refused_row_is_failed_in_the_journal_and_is_done_once_it_can_be(job):
    def check(row):
        if row.cells == ("Al",):
            raise UserError('"Al" is too short.', "Give more.")

    job.run(check=check)
    batch = job.run(check=check)
    [entry] = [entry for entry in batch.history.journal.lines() if not entry.episode]
    assert (entry.outcome, entry.reason) == ("failed", '"{name}" is too short. Give more.')
    assert (outcomes(batch), batch.results[0].reason) == (["failed", "finished"], '"Al" is too short. Give more.')
    assert outcomes(job.run()) == ["finished", "finished"]


def test_a_row_with_records_has_a_line_for_each():
    records = [{"dish": "Soup", "name": "Lunch"}, {"dish": "Fish", "price": "007"}]
    results = [
        Result(1, {"name": "Al"}, "finished", values={"phone": "1", "dish": "Fish"}, records=records),
        Result(2, {"name": "Bo"}, "failed", possibly_done=True),
    ]
    assert [line[:-3] for line in tabulate(results)] == [
        ["row", "name", "outcome", "possibly done", "answer", "phone", "dish", "name (read)", "price"],
        ["1", "Al", "finished", "", "", "1", "Soup", "Lunch", ""],
        ["1", "Al", "finished", "", "", "1", "Fish", "", "007"],
        ["2", "Bo", "failed", "yes", "", "", "", "", ""],
    ]


def test_the_summary_names_the_rows_to_look_at_as_redo_takes_them():
    results = [Result(number, {}, "interrupted", possibly_done=True) for number in (1, 3, 4, 5)]
    assert list(summary(results))[1].endswith("--redo 1,3-5")
