"""Rewords a Chinese description in English order, leaving the names in it as they are."""

import re

from pcagent.core.words import UNSPACED

_KINDS = {
    "单选按钮": "radio button",
    "单选框": "radio button",
    "复选框": "checkbox",
    "按钮": "button",
    "图标": "icon",
    "工具": "tool",
    "折叠栏": "expander",
    "工作表标签": "tab",
    "下拉列表": "dropdown",
    "下拉菜单": "dropdown",
    "下拉框": "dropdown",
    "输入框": "field",
    "文本框": "field",
    "数值框": "field",
    "占位符": "placeholder",
    "菜单项": "menu item",
    "子菜单": "menu",
    "菜单": "menu",
    "选项卡": "tab",
    "标签页": "tab",
    "标签": "tab",
    "选项": "option",
    "链接": "link",
    "单元格": "cell",
    "缩略图": "thumbnail",
    "版式": "layout",
    "列标题": "column header",
    "滑块": "slider",
    "命令": "command",
    "框": "box",
    "栏": "bar",
    "项": "item",
}
_CONTAINERS = {
    "对话框": "dialog",
    "工具栏": "toolbar",
    "菜单栏": "menu bar",
    "右键菜单": "context menu",
    "子菜单": "submenu",
    "菜单": "menu",
    "侧边栏": "sidebar",
    "侧栏": "sidebar",
    "状态栏": "status bar",
    "面板": "panel",
    "窗格": "pane",
    "导航栏": "navigation bar",
    "页面": "page",
    "表格": "table",
    "列表": "list",
    "窗口": "window",
    "区域": "section",
}
_PLACES = {
    "左上角": "top left",
    "右上角": "top right",
    "左下角": "bottom left",
    "右下角": "bottom right",
    "顶部": "top",
    "底部": "bottom",
    "上方": "top",
    "下方": "bottom",
    "上面": "top",
    "下面": "bottom",
    "左侧": "left",
    "右侧": "right",
    "左边": "left",
    "右边": "right",
}
_RELATIONS = {
    **dict.fromkeys(("所在行", "所在的行", "那一行", "这一行", "一行", "那行", "行"), "in the row of"),
    **dict.fromkeys(("旁边", "旁"), "next to"),
    **dict.fromkeys(("右侧", "右边", "后面"), "to the right of"),
    **dict.fromkeys(("左侧", "左边"), "to the left of"),
    **dict.fromkeys(("下方", "下面"), "below"),
    **dict.fromkeys(("上方", "上面"), "above"),
}
_ORDINAL = re.compile(r"(?:第([一二三四五六七八九十]|\d+)|(最后)一?)[个张条项]?")
# 的 ends a qualifier, and so do "in" and "on" before a name or an ordinal. Neither does inside quotes.
_QUALIFIER = re.compile(
    r'((?:“[^”]*”|「[^」]*」|"[^"]*"|[^“「"])+?)(?:[中里内上]?的|[中里内](?=[“「"第])|(?<=对话框)[中里内])'
)


def rewordings(text: str) -> list[str]:
    """A name may hold 的 itself, as 我的订单 does, so each place to stop taking qualifiers gives one rewording."""
    outside_quotes = re.sub('“[^”]*”|「[^」]*」|"[^"]*"', "", text)
    if not re.search(f"[{UNSPACED}]", outside_quotes) or re.match("the ", text, re.IGNORECASE):
        return []
    text, clauses = re.sub(r"^(?:单击|点击|勾选|选择)|。$|[红绿蓝黄橙紫黑白灰]色的", "", text.strip()), list[str]()
    results = [] if re.search('[”」"].*的', text) else [_head(text)]
    while (found := _QUALIFIER.match(text)) and found.end() < len(text):
        text = text[found.end() :]
        clauses.append(_clause(qualifier := found[1].strip()))
        results.append(" ".join([_head(text), *reversed(clauses)]))
    if clauses and text in _KINDS:  # In 第二张幻灯片的缩略图 the name is the last qualifier.
        results.append(" ".join([_head(qualifier + text), *reversed(clauses[:-1])]))
    return results


def _head(text: str) -> str:
    ordinal, text = "", re.sub(f"^({'|'.join(_PLACES)})(?=第)", "", text.strip())
    if found := _ORDINAL.match(text):
        number = found[1] and (int(found[1]) if found[1].isdigit() else "一二三四五六七八九十".index(found[1]) + 1)
        ordinal = f"{number}{({1: 'st', 2: 'nd', 3: 'rd'}).get(number or 0, 'th')}" if number else "last"
        text = text[found.end() :]
    name, kind = _without_suffix(text, _KINDS)
    if not kind and (led := re.fullmatch(f'({"|".join(_KINDS)}) ?([“「"A-Za-z].*)', text)):  # As in 单元格 B7.
        name, kind = led[2], _KINDS[led[1]]
    return f"the {ordinal} {name} {kind}"


def _clause(text: str) -> str:
    for word, container in _CONTAINERS.items():
        before, found, after = text.partition(word)
        if found and not re.search('[”」"]', after[:1]):
            inner = after.lstrip("中里内上") if after not in _PLACES else after
            places = " ".join(place for word, place in _PLACES.items() if word in before)
            name = re.sub("|".join(_PLACES), "", before)
            return f"{_clause(inner) if inner else ''} in the {places} {name} {container}"
    if text in _PLACES:
        return f"at the {_PLACES[text]}"
    anchor, relation = _without_suffix(text, _RELATIONS)
    if relation and _ORDINAL.fullmatch(anchor):
        return f"in {_head(anchor)} row"
    return f"{relation or 'for'} {_head(anchor)}"


def _without_suffix(text: str, suffixes: dict[str, str]) -> tuple[str, str]:
    return next(
        ((text.removesuffix(word), english) for word, english in suffixes.items() if text.endswith(word)), (text, "")
    )
