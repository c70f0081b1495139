"""Jobs of the outside benchmark: untidy scripted demonstrations in Django's admin site, judged by its database."""

import pytest

from benchmarks.outside import runner
from benchmarks.outside.jobs import JOBS
from pcagent.desktop.x11.applications import APPLICATIONS

pytestmark = pytest.mark.skipif(not APPLICATIONS["chromium"].program.path(), reason="Chromium is not installed")


@pytest.mark.long
@pytest.mark.parametrize(("name", "rows"), [("django-add-by-keyboard", (2, 3)), ("django-change-phone", (0, 3))])
def test_each_row_is_right(tmp_path, name, rows):
    job = JOBS[name]
    verdicts = runner.attempt(job, tmp_path, [job.rows[index] for index in rows])
    assert [verdict.verdict for verdict in verdicts] == ["right"] * len(rows), verdicts
