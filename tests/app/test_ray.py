"""`--ray`, on a real cluster of one node whose workers are killed. The model is a scripted stand-in."""

import json
import socket
import subprocess
import sys
import threading
from collections import Counter
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import pytest

from pcagent.app.factories import open_pool
from pcagent.core.errors import UserError
from pcagent.evaluation.results import ResultLog
from pcagent.store.episode import Episode
from tests.support.bench import pcagent
from tests.support.cluster import cluster as started
from tests.support.samples import recorded
from tests.support.servers import text_of
from tests.support.teacher import teacher

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="Ray is not installed")


@pytest.fixture(scope="module")
def cluster():
    with started() as running:
        yield running


def killing_once(cluster, library, words, answer):
    """Answers the model's requests. At the first that has all the `words`, the worker that asks is killed."""
    once = threading.Lock()

    def reply(request):
        if all(word in text_of(request) for word in words) and once.acquire(blocking=False):
            [episode] = [each for each in map(Episode, library.folders()) if each.task in text_of(request)]
            cluster.kill_writer_of(episode.id)
        return answer(request)

    return reply


def test_annotation_is_taken_over_and_each_thought_is_written_once(cluster, library, model):
    episodes = [recorded(library, task, "type text: a", "type text: b") for task in ("Alpha", "Bravo", "Charlie")]
    model.otherwise = killing_once(cluster, library, ["Bravo", "type text: b"], teacher())
    result = pcagent("annotate", *model.flags, "--jobs", 3, "--ray", cluster.address, env=cluster.environ)

    assert result.returncode == 0, result.stderr
    assert "Another takes over" in result.stderr
    assert sorted(result.stdout.splitlines()) == [
        f"{episode.id}: 0 of 0 pointer steps described; 3 of 3 steps with a thought" for episode in episodes
    ]
    assert [[row.step for row in episode.layer("thoughts")] for episode in episodes] == [[1, 2, 3]] * 3
    assert (len(model.requests), "In all: 9 calls" in result.stderr) == (10, True)


def test_an_attempt_that_is_lost_is_made_again_and_counts_once(cluster, model, tmp_path):
    result_log = ResultLog(tmp_path / "out")
    model.otherwise = killing_once(cluster, result_log.library, ["Task"], lambda _: "Action: fail")
    flags = "--no-surprise", "--size", "800x600", "--out", "out", "--json", "--ray", cluster.address
    result = pcagent("eval", "tasks", "editor-missing-line", *model.flags, *flags, env=cluster.environ, cwd=tmp_path)

    assert result.returncode == 0, result.stderr
    assert [json.loads(result.stdout)["scores"]["all"][key] for key in ("hits", "tries")] == [1, 1]
    [line] = (result_log.folder / "results.jsonl").read_text().splitlines()
    lost, counted = map(Episode, result_log.library.folders())
    assert (lost.end.outcome, json.loads(line)["episode"]) == ("interrupted", counted.id)


def test_practice_is_done_on_the_workers(cluster, library, tmp_path):
    flags = "--draws", 2, "--jobs", 2, "--out", "out", "--ray", cluster.address
    result = pcagent("practise", "editor-append", *flags, env=cluster.environ, cwd=tmp_path)

    assert result.returncode == 0, result.stderr
    assert [each.success for each in ResultLog(tmp_path / "out").results().values()] == [True, True]


def test_a_row_whose_worker_dies_is_flagged_and_not_done_again(cluster, library, model, tmp_path):
    def plan(request):
        said = text_of(request, 1)
        name = next(name for name in names if f"Greet {name}" in said)
        return f"Action: type text: {name}" if "Nothing has been done" in said else "Action: finish"

    names = "Ada", "Bo", "Cy"
    (tmp_path / "in.csv").write_text("\n".join(["name", *names]))
    model.otherwise = killing_once(cluster, library, ["Greet Bo", "Did: type text: Bo"], plan)
    command = "run", "Greet {name}", "--rows", tmp_path / "in.csv", *model.flags, "--size", "800x600", "--json"
    command += "--open", "editor", "--jobs", 2, "--ray", cluster.address
    first, again = (pcagent(*command, env=cluster.environ) for _ in range(2))

    assert [row["outcome"] for row in json.loads(first.stdout)] == ["unverified", "interrupted", "unverified"]
    assert (first.returncode, "was lost" in first.stderr, "--redo 2" in first.stderr) == (1, True, True)
    assert (again.stdout, "0 of 3 rows to do" in again.stderr) == (first.stdout, True)
    assert Counter(Episode(folder).task for folder in library.folders()) == {f"Greet {name}": 1 for name in names}


def test_errors_pass_to_a_worker_and_back_as_themselves(cluster, library):
    script = """if True:
        import sys, threading
        from pcagent.app.factories import open_pool
        from pcagent.core.errors import UserError

        def translate(words):
            try:
                return words.pop()
            except IndexError:
                raise UserError("There is no word.", "Give one.") from None

        def give_up():
            raise KeyboardInterrupt

        with open_pool(sys.argv[1], threading.Event(), print) as pool:
            words = ["one"]
            print(pool.call(translate, pool.kept_here(words)), words)
            for arguments in (translate, pool.kept_here(words)), (give_up,):
                try:
                    pool.call(*arguments)
                except BaseException as error:
                    print(repr(error))
    """
    command = [sys.executable, "-c", script, cluster.address]
    result = subprocess.run(command, env=cluster.environ, capture_output=True, text=True, timeout=300)
    expected = ["one []", "UserError('There is no word.', 'Give one.')", "KeyboardInterrupt()"]
    assert result.stdout.splitlines() == expected, result.stderr


def test_a_worker_refuses_folders_that_it_does_not_share(tmp_path):
    from pcagent.batch.cluster import DriverEnvironment

    with pytest.raises(UserError, match=r"does not share .*elsewhere"):
        DriverEnvironment(version("pcagent"), tmp_path, tmp_path, [tmp_path / "elsewhere" / ".mark"]).adopt()
    with pytest.raises(UserError, match=r"and this is 0\.0\.0"):
        DriverEnvironment("0.0.0", tmp_path, Path.cwd(), []).adopt()


def test_no_cluster_is_started_or_awaited_for_a_bad_address(library):
    with socket.socket() as shut:
        shut.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{shut.getsockname()[1]}", "local", "", "ray://127.0.0.1:1", "127.0.0.1:port"):
            with pytest.raises(UserError, match="no Ray cluster"), open_pool(address, threading.Event(), print):
                pass
    assert [path.name for path in library.folder.parent.iterdir()] == ["episodes"]
