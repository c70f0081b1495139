"""The page's words, and the names of its controls."""

import json
import re

from pcagent.ui import STATIC


def pairs(name):
    source = (STATIC / "chinese" / name).read_text(encoding="utf-8")
    return dict(map(json.loads, re.findall(r'^  (\[".*\]),$', source, re.MULTILINE)))


def sources():
    own = (path for path in STATIC.rglob("*.js") if not {"vendor", "chinese"} & set(path.relative_to(STATIC).parts))
    return "".join(path.read_text(encoding="utf-8") for path in own)


def test_every_wording_has_its_chinese_with_the_same_slots():
    chinese, used = pairs("page.js"), set(re.findall(r'\bt\(\s*"(.+?)"[,)]', sources()))
    assert len(used) > 500
    assert used <= set(chinese)
    for english, translated in chinese.items():
        assert set(re.findall(r"\{\d\}", english)) == set(re.findall(r"\{\d\}", translated)), english
    for english, translated in pairs("messages.js").items():
        assert set(re.findall(r"\{\d\}", english)) >= set(re.findall(r"\{\d\}", translated)), english


def test_every_icon_is_vendored_and_nothing_parses_html():
    source, icons = sources(), (STATIC / "vendor/lucide/icons.js").read_text(encoding="utf-8")
    assert [name for name in re.findall(r'(?:icon|Icon\} name)="([\w-]+)"', source) if f'"{name}":' not in icons] == []
    assert not re.search("innerHTML|outerHTML|insertAdjacentHTML", source, re.IGNORECASE)
