"""A row stays done when its table is moved, edited, or was run by an earlier release."""

import shutil
from pathlib import Path

import openpyxl
import pytest

from pcagent.batch.queue import Policy
from pcagent.core.errors import StoreError, UserError
from pcagent.core.home import home
from pcagent.store.journal import Journal
from tests.support.batches import Job, outcomes

RELEASED = Path(__file__).parents[1] / "released" / "journal"


@pytest.fixture
def job(tmp_path):
    (path := tmp_path / "in.csv").write_text("name,seat\nAl,1\nBo,2\nCy,3\n")
    return Job(path)


def edit(path, change):
    book = openpyxl.load_workbook(path)
    change(book)
    book.save(path)


@pytest.mark.parametrize(("move", "done"), [(shutil.move, 1), (shutil.move, 3), (shutil.copy, 1)])
def test_a_table_that_is_moved_or_copied_half_done_goes_on(job, tmp_path, move, done):
    job.run(limit=done)
    first, job.path = job.path, Path(move(job.path, tmp_path / "renamed.csv"))
    batch = job.run()
    assert (job.tried, outcomes(batch)) == (["Al", "Bo", "Cy"][done:], ["finished"] * 3)
    assert "run as in.csv" in next(batch.notes())
    job.path = Path(shutil.copy(job.path, first))
    assert job.due() == []
    assert (outcomes(job.run(redo="all")), job.tried, job.due()) == (["finished"] * 3, ["Al", "Bo", "Cy"], [])


def test_next_months_table_is_a_new_job(job, tmp_path):
    job.run()
    first, job.path = job.path, Path(shutil.copy(job.path, tmp_path / "february.csv"))
    assert len(job.due()) == 3
    first.unlink()
    job.path.write_text("name\nAl\nDi\nEd\n")
    assert len(job.due()) == 3


def test_a_table_that_is_renamed_while_it_runs_is_not_run_beside_itself(job, tmp_path):
    with job.run(limit=1).history.held():
        job.path = job.path.rename(tmp_path / "renamed.csv")
        with pytest.raises(StoreError, match="another pcagent"), job.selected().history.held():
            pass


def test_a_row_with_the_same_name_can_be_inserted_above_one_that_is_done(job):
    job.texts = ["step 4={seat}"]
    job.run()
    job.path.write_text("name,seat\nAl,9\nAl,1\nBo,2\nCy,3\n")
    assert job.due() == [("Al", "9")]


def test_no_row_is_due_again_because_other_columns_are_used(job):
    job.run(limit=1)
    job.texts = ["text:{seat}"]
    job.run(limit=1)
    assert job.tried == ["Bo"]
    job.texts = []
    assert job.due() == [("Cy",)]
    job.texts = ["text:{seat}"]
    job.path.write_text("name,seat\nAl,9\nAl,1\nBo,2\nCy,3\n")
    assert job.due() == [("Al", "9"), ("Cy", "3")]


@pytest.mark.parametrize(
    ("rows", "edited"),
    [("Al,1 Rob,7 Cy,3 Di,4", 2), ("Al,1 Cy,3 Di,4 Bo,7", 4), ("Di,4 Al,1 Bob,2 Cy,3", 3)],
    ids=["in its place", "with its name", "but for one cell"],
)
def test_a_done_row_that_is_edited_waits_for_redo(job, rows, edited):
    job.texts, job.policy = ["step 4={seat}"], Policy(marks_commits=True, has_lookup=True)
    job.run()
    job.path.write_text("\n".join(["name,seat", *rows.split()]))
    assert f"--redo {edited}" in " ".join(job.selected().summary())
    assert (outcomes(job.run())[edited - 1], job.tried, job.due()) == ("interrupted?", ["Di"], [])
    assert outcomes(job.run(redo=frozenset({edited}))) == ["finished"] * 4


def test_a_file_in_which_every_row_is_new_is_run(job):
    job.run()
    job.path.write_text("name\nDi\nEd\n")
    assert len(job.due()) == 2


@pytest.mark.parametrize("task", ["Enter {name}", "Add {name}, room=B", "Seat {name} at {seat}"])
def test_no_row_is_entered_again_for_another_wording(job, task):
    job.run(limit=1)
    first, job.task = job.task, task
    assert (outcomes(job.run(limit=1)), job.tried) == (["interrupted?", "finished", "pending"], ["Bo"])
    job.task = first
    assert job.due() == [("Cy",)]


def test_two_jobs_share_a_table_once_the_second_was_told_to_redo_it(job):
    job.run()
    job.task = "Greet {name}"
    assert outcomes(job.run()) == ["interrupted?"] * 3
    job.run(redo="all")
    job.path.write_text("name\nDi\n")
    for job.task in "Add {name}", "Greet {name}":
        assert (outcomes(job.run()), job.tried) == (["finished"], ["Di"])


def test_each_sheet_is_a_job_whatever_it_is_called_and_hidden_rows_wait(job, tmp_path):
    book, job.path = openpyxl.Workbook(), tmp_path / "in.xlsx"
    for sheet in book.active, book.create_sheet("February"):
        for row in ["name"], ["Al"], ["Al"], ["Bo"]:
            sheet.append(row)
    book.active.row_dimensions[2].hidden = True
    book.save(job.path)
    batch = job.run()
    assert [result.row for result in batch.results] == [2, 3]
    assert "Left out, as hidden or filtered: 1 of 3 rows" in batch.notes()
    with pytest.raises(UserError, match="is hidden"):
        job.due(redo=frozenset({1}))

    book.active.title, book.active.row_dimensions[2].hidden = "January", False
    book.save(job.path)
    assert ("sheet 'Sheet'" in " ".join(job.run().notes()), job.tried) == (True, ["Al"])
    job.sheet = "February"
    assert len(job.due()) == 3


@pytest.fixture(params=["where it was", "moved"])
def released(request, tmp_path):
    job = Job(Path(shutil.copy(RELEASED / "bills.xlsx", tmp_path)), "Bill {name} for {amount}", ["step 4={note}"])
    (home() / "rows").mkdir(parents=True)
    for file in *RELEASED.glob("*.jsonl"), *RELEASED.glob("*.heading"):
        name = file.stem if request.param == "moved" else Journal.of(home(), job.task, job.path).name
        shutil.copy(file, home() / "rows" / f"{name}{file.suffix}")
    return job


def test_a_journal_of_the_first_release_is_honoured(released):
    """Its rows have numbers that are now rounded, a merged cell, and a twin that is now hidden."""
    batch = released.run(retry_failed=True)
    assert outcomes(batch) == [*["unverified"] * 4, "failed?", "interrupted?", "finished"]
    assert (released.tried, batch.results[2].cells) == (["Flo"], {"name": "Bo", "amount": "7.00", "note": "c"})

    def insert_a_twin(book):
        book.active.row_dimensions[5].hidden = False
        book.active.insert_rows(5)
        book.active["A5"], book.active["B5"], book.active["C5"] = "Cy", 1, "new"

    edit(released.path, insert_a_twin)
    assert released.due() == [("Cy", "1", "new")]


def test_twins_that_an_old_journal_cannot_tell_apart_are_left_for_the_person(released):
    edit(released.path, lambda book: book.active.append(["Al", 108.2475, "new"]))
    batch = released.run()
    assert (outcomes(batch)[0], outcomes(batch)[-1], released.tried) == ("interrupted?", "interrupted?", ["Flo"])
