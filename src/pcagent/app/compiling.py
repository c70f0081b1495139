"""Compiles a demonstration, and saves the workflow."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pcagent.app.home import library
from pcagent.app.places import Place
from pcagent.app.workflows import SavedWorkflow
from pcagent.core.errors import UserError
from pcagent.core.home import home
from pcagent.core.patterns import unescape
from pcagent.store.episode import Episode
from pcagent.store.files import write_whole
from pcagent.workflow import files
from pcagent.workflow.compiler import Compiled, Compiler
from pcagent.workflow.demonstration import Demonstration
from pcagent.workflow.fitting import Corrections, of_several, with_template
from pcagent.workflow.library import remember
from pcagent.workflow.outline import every_step
from pcagent.workflow.schema import Expect, Fail, Read, ReadTable, parts_of
from pcagent.workflow.writing import Choices

SUFFIXES = (".yaml", ".yml")
MAX_DEMONSTRATIONS = 20


def demonstration(reference: str | None) -> Episode:
    if reference:
        return library().find(reference)
    episodes = (Episode(folder) for folder in reversed(library().folders()))
    whole = (episode for episode in episodes if episode.header.origin == "human" and not episode.header.corrects)
    if (latest := next(whole, None)) is None:
        raise UserError("There is no recording.", 'Make one with `pcagent record --task "…"`.')
    return latest


def compile_episode(
    episode: Episode,
    task: str | None = None,
    binds: Sequence[str] = (),
    secrets: Sequence[str] = (),
    pictures: bool = False,
) -> Compiled:
    choices = Choices("", {}, secrets=secrets, for_pixels=pictures)
    return with_template(Compiler(Demonstration(episode)), task, Corrections.parse(binds), choices)


def compile_episodes(
    episodes: Sequence[Episode],
    task: str | None = None,
    binds: Sequence[str] = (),
    secrets: Sequence[str] = (),
    pictures: bool = False,
) -> Compiled:
    """Demonstrations of one job."""
    if len(episodes) == 1:
        return compile_episode(episodes[0], task, binds, secrets, pictures)
    if binds:
        raise UserError("--bind corrects one demonstration.", "With several, use --task, or edit the workflow.")
    if len(episodes) > MAX_DEMONSTRATIONS:
        raise UserError(f"Up to {MAX_DEMONSTRATIONS} demonstrations are joined.", "Name one for each way the job goes.")
    compilers = [Compiler(Demonstration(episode)) for episode in episodes]
    return of_several(compilers, task, Choices("", {}, secrets=secrets, for_pixels=pictures))


def as_yaml(compiled: Compiled, with_pictures: bool = True) -> str:
    return files.dumps(compiled.workflow, with_pictures=with_pictures)


def json_schema() -> dict[str, object]:
    return files.json_schema()


def save(compiled: Compiled, path: Path, overwrite: bool) -> int:
    """Gives the number of its steps."""
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(f"{path} would not be taken for a workflow.", "End its name in .yaml.")
    if path.exists() and not overwrite:
        raise UserError(f"{path} exists, and may have been edited.", "Name another file, or add --force.")
    files.loads(text := files.dumps(compiled.workflow))  # Nothing is written that a run would refuse.
    write_whole(path, text.encode())
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    remember(home(), path)
    SavedWorkflow(path.resolve()).illustrate(compiled.illustrations, afresh=True)
    return len(every_step(compiled.workflow))


def keep(compiled: Compiled, place: Place | None) -> SavedWorkflow:
    """For somebody who has no file in mind."""
    saved = SavedWorkflow.create(files.dumps(compiled.workflow), place)
    saved.illustrate(compiled.illustrations, afresh=True)
    return saved


def remarks(compiled: Compiled) -> Iterator[str]:
    """What a person should look at before they rely on it."""
    steps = every_step(compiled.workflow)
    yield from compiled.remarks
    for number, step in enumerate(steps, 1):
        if any(part in compiled.lost for part in parts_of(step)):
            yield f"Step {number}, `{step}`, could not be found again on the screen as it was. Narrow its locator."
        if isinstance(step, Fail):
            yield f"Step {number} will stop a run. {unescape(step.fail)}."
        if step.doubt:
            yield f"Step {number}, `{step}`, is doubtful. {step.doubt}"
    last = max((index for index, step in enumerate(steps) if step.commits), default=0)
    if not any(isinstance(step, Expect | Read | ReadTable) for step in steps[last:]):
        yield "Nothing on the last screen shows that it worked, so runs will be unverified. Add an `expect` step."
