"""The docs against the code: links, commands, keys and examples."""

import json
import re
import shlex
from dataclasses import fields
from functools import cache
from pathlib import Path

import pytest
import typer
from markdown_it import MarkdownIt

from pcagent.app.settings import Settings
from pcagent.batch.results import Result
from pcagent.core.action_text import parse_action
from pcagent.core.actions import Click
from pcagent.core.geometry import Point
from pcagent.core.steps import Attempt, End, Miss, Step, Usage, View
from pcagent.evaluation import template
from pcagent.evaluation.checks import Check
from pcagent.store.schema import Annotation, Edit, Header, Maker
from pcagent.workflow import files
from tests.docs import command_reference
from tests.support.bench import pcagent
from tests.support.samples import episode_of

ROOT = Path(__file__).parents[2]
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [
    *sorted(ROOT.glob("*.md")),
    ROOT / "examples/README.md",
    ROOT / "benchmarks/grounding/scenes/README.md",
    *MANUAL,
]
COMMANDS = command_reference.commands()


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


@cache
def tokens(page):
    blocks = MarkdownIt().enable("table").parse(text_of(page))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def fences(language):
    return [(page, token.content) for page in PAGES for token in tokens(page) if token.info == language]


def spans(page):
    return [token.content for token in tokens(page) if token.type == "code_inline"]


def words_in_code(*pages):
    return {word for page in pages for span in spans(f"docs/{page}") for word in re.findall(r"\w+", span)}


def links(page):
    found = (token.attrs.get("href") or token.attrs.get("src") for token in tokens(page))
    return [link for link in found if link and "://" not in link]


def leads_somewhere(folder, link):
    path, _, anchor = link.partition("#")
    if not (target := folder / path).exists():
        return False
    headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE) if anchor else ()
    return not anchor or anchor in (re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings)


def test_every_link_leads_to_a_file_and_a_heading():
    found = [(page, page.name + link if link[0] == "#" else link) for page in PAGES for link in links(page)]
    assert [(page.name, link) for page, link in found if not leads_somewhere(page.parent, link)] == []


def test_the_pages_that_the_code_names_exist():
    sources = [path for folder in ("src", "benchmarks", "examples") for path in (ROOT / folder).rglob("*.py")]
    named = {link for path in sources for link in re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", text_of(path))}
    assert "docs/workflows.md" in named
    assert [link for link in named if not leads_somewhere(ROOT, link)] == []


def test_both_readmes_lead_to_every_page_and_give_the_benchmarks_figures():
    def figures(page, heading):
        return set(re.findall(r"\d[\d,]*\d", text_of(page).partition(heading)[2].partition("\n## ")[0]))

    assert {ROOT / link for link in links("README.md")} >= set(MANUAL)
    assert set(links("README.md")) ^ set(links("README.zh.md")) == {"README.md", "README.zh.md"}
    headline = figures("README.md", "## How well it works")
    assert headline == figures("README.zh.md", "## 效果如何") != set()
    assert headline <= set(re.findall(r"\d[\d,]*\d", text_of("docs/benchmarks.md")))


def test_the_list_of_flags_is_that_of_the_help_texts():
    assert text_of("docs/commands.md") == command_reference.page(), "Run: python -m tests.docs.command_reference"


def command_lines():
    for _, block in fences("sh"):
        for line in block.replace("\\\n", "").splitlines():
            words = shlex.split(line, comments=True)
            while "pcagent" in words[:-1]:
                words = words[words.index("pcagent") + 1 :]
                yield words[: words.index("&&")] if "&&" in words else words


def test_every_command_in_an_example_can_be_parsed():
    lines = list(command_lines())
    assert len(lines) > 40
    for words in lines:
        name = next(name for name in COMMANDS if name.split() == words[: len(name.split())])
        command = COMMANDS[name]
        context = typer.Context(command, **command.context_settings)
        command.parse_args(context, words[len(name.split()) :])


def test_a_flag_that_is_mentioned_with_a_command_is_one_of_its_own():
    for page in PAGES:
        for span in spans(page):
            for name, command in COMMANDS.items():
                if re.match(rf"(pcagent )?{name} ", span):
                    assert set(re.findall(r"--[a-z-]+", span)) - {"--help"} <= command_reference.flags(command), span


def test_the_settings_are_listed_with_their_defaults():
    section = text_of("docs/commands.md").partition("## Settings")[2].partition("## JSON")[0]
    cells = " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    listed = dict(re.findall(r"`(\w+)`(?: = (\w+))?", cells))
    defaults = {name: field.default for name, field in Settings.model_fields.items()}
    assert listed == {name: "" if value in (None, [], {}) else str(value).lower() for name, value in defaults.items()}


def test_the_json_keys_are_those_that_are_printed(library):
    def listed(start):
        line = next(line for line in text_of("docs/commands.md").splitlines() if line.strip().startswith(start))
        return set(re.search(r"\{(.*?)\}", line)[1].split(", "))

    episode_of(library, "Save it", Click(Point(20, 20)))
    [summary], shown = (json.loads(pcagent(*words, "--json").stdout) for words in (["ls"], ["show", "latest"]))
    printed = {"- `ls`": summary, "- `show`": shown, "- Each step": shown["steps"][0]}
    printed["- `run --rows`"] = [field.name for field in fields(Result)]
    assert {start: listed(start) for start in printed} == {start: set(keys) for start, keys in printed.items()}


def test_the_actions_that_are_shown_can_be_parsed():
    section = text_of("docs/commands.md").partition("## Actions")[2]
    shown = re.findall(r"`(.*?)`", " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)))
    assert len(shown) > 10
    for action in shown:
        parse_action(action.replace("TARGET", "element: the logo"))


def test_every_key_of_a_workflow_is_described():
    schema = files.json_schema()
    keys = {key for part in (schema, *schema["$defs"].values()) for key in part.get("properties", ())}
    pages = "workflows.md", "control-flow.md"
    shown = {key for page, block in fences("yaml") if page.name in pages for key in re.findall(r"(\w+):", block)}
    assert keys - words_in_code(*pages) - shown == set()


@pytest.mark.parametrize("block", [pytest.param(block, id=page.stem) for page, block in fences("yaml")])
def test_an_example_is_a_valid_workflow(block, tmp_path):
    if not block.startswith("format:"):
        names = set(re.findall(r'"\{(\w+)\}"', block)) - set(re.findall(r"for_each: (\w+)", block))
        block = f"format: 1\ntask: Example\nparams: {json.dumps(dict.fromkeys(names, ''))}\n{block}"
    (path := tmp_path / "example.yaml").write_text(block if "\nsteps:" in block else f"{block}steps: [press: f5]")
    files.read(path)


def test_every_key_of_a_task_file_is_described_and_its_example_loads(tmp_path):
    keys = {*template.Template.model_fields, *Check.model_fields} - {"path", "lists"}
    assert keys - words_in_code("task-files.md") == set()
    example = next(block for page, block in fences("toml") if page.name == "task-files.md")
    (path := tmp_path / "stock.toml").write_text(example)
    template.load(path)


def test_every_field_of_an_episode_is_described():
    records = Header, Step, End, View, Attempt, Miss, Usage, Edit, Maker, Annotation
    assert {field.name for record in records for field in fields(record)} - words_in_code("episodes.md") == set()
