import pytest

from pcagent.core.errors import UserError
from pcagent.tracker.task_list import read_tasks

TASKS = ["Open a file, then save", "写一封信"]


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_tasks(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeffOpen a file, then save\r\n\r\n  写一封信"),
        ("a.json", '[{"Task": "Open a file, then save", "file_input": null}, "写一封信"]'),
        ("a.csv", 'task,level\n"Open a file, then save",easy\n写一封信,\n'),
        ("a.CSV", "\ufeffMy list;\r\n;\r\nLevel; Task \r\neasy;Open a file, then save\r\n;\r\nhard;写一封信\r\n"),
        ("a.csv", 'Tasks,\n\nlevel,task\neasy,"Open a file, then save"\n,写一封信\n'),
        ("a.csv", "task\nOpen a file, then save\n写一封信\n"),
        ("a.tsv", "id\tinstruction\n1\tOpen a file, then save\n2\t写一封信\n"),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, name, content):
    tasks = read(tmp_path, name, content)
    assert [task.text for task in tasks] == TASKS
    assert [task.id for task in tasks] == [task.id for task in read(tmp_path, "plain.txt", "\n".join(TASKS))]


def test_a_task_of_several_lines_and_a_task_given_twice(tmp_path):
    first, second = read(tmp_path, "a.csv", 'task,finished\n"One\r\ntwo",TRUE\n"One\ntwo",false\n')
    assert (first.text, first.finished, second.text, second.finished) == ("One\ntwo", True, "One\ntwo", False)
    assert first.id != second.id


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.txt", "\n", "no tasks"),
        ("a.txt", "写信".encode("utf-16"), "not UTF-8"),
        ("a.json", '[{"task": "a"},', "not valid JSON"),
        ("a.json", '[{"task": "a"}, {"level": "easy"}]', "Entry 2"),
        ("a.csv", "name,level\na,easy\n", "no column named task"),
        ("a.csv", "task,level\nOpen, then save,easy\n", "Line 2 .* more cells"),
        ("a.csv", 'task,level\n"Open,easy\nSave,hard\n', "Check its quotes"),
    ],
)
def test_a_bad_list_is_refused_with_the_cause(tmp_path, name, content, complaint):
    with pytest.raises(UserError, match=complaint):
        read(tmp_path, name, content)
