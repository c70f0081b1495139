"""Draws tasks from whatever is named: task files, the shipped tasks, or MiniWoB++."""

from collections.abc import Iterable, Sequence

from pcagent.evaluation import miniwob
from pcagent.evaluation.instance import Instance
from pcagent.evaluation.stage import Draw
from pcagent.evaluation.template import templates
from pcagent.evaluation.values import Pool


def draws(
    references: Sequence[str],
    seeds: Iterable[int],
    pool: Pool = "all",
    surprise: bool | None = None,
    shortened: bool = False,
) -> list[Draw]:
    """Every task once for each seed. MiniWoB++ has no pools, and no surprises, so that its score is the public one."""
    own = [reference for reference in references if not miniwob.is_named(reference)]
    pages = dict.fromkeys(page for each in references if each not in own for page in miniwob.tasks(each))
    chosen, drawn = templates(own) if own or not pages else [], list[Draw]()
    for seed in seeds:
        drawn += (Instance.draw(template, seed, pool, None, surprise, shortened) for template in chosen)
        drawn += (miniwob.PageDraw(seed, None, 0, page) for page in pages)
    return drawn
