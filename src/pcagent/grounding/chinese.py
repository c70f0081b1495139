"""Puts a Chinese description in English order, with English grammar words. Names and other words stay as they are."""

import re
from collections.abc import Iterator, Sequence

from pcagent.grounding.lexicon import is_unspaced
from pcagent.grounding.tokens import MARKS, Token


def _table(text: str) -> dict[str, str]:
    entries = (entry.split("=") for entry in text.split("; "))
    return {word: english for chinese, english in entries for word in chinese.split()}


_KINDS = _table(
    "单选按钮 单选框 单选项=radio button; 复选框 复选项 勾选框=checkbox; 按钮 折叠栏=button; 图标=icon; 工具=tool; "
    "箭头=arrow; 开关=switch; 下拉列表 下拉菜单 下拉框 组合框=dropdown; 输入框 文本框 数值框 编辑框 占位符=field; "
    "菜单项 命令=menu item; 子菜单 菜单=menu; 选项卡 标签页 标签 工作表标签=tab; "
    "选项=option; 项 一项 条目=item; 链接=link; "
    "单元格=cell; 缩略图=thumbnail; 列标题 列头 表头=column header; 标题=heading; 滑块=slider; 文字 文本=text; "
    "文件夹=folder; 文件=file; 图片=image; 框=box; 栏=bar"
)
_REGIONS = _table(
    "对话框 弹窗=dialog; 工具栏 工具箱=toolbar; 菜单栏=menu bar; 右键菜单 上下文菜单=context menu; 子菜单=submenu; "
    "菜单=menu; 侧边栏 侧栏 边栏=sidebar; 状态栏=status bar; 标题栏=title bar; 标签栏=tab bar; 页面 网页=page; "
    "表格=table; 列表=list; 浏览器=browser; 面板 窗格=panel; 窗口=window; 区域 部分=section; 栏=bar; 页脚=footer"
)
_SIDES = _table(
    "左上角 左上=top left; 右上角 右上=top right; 左下角 左下=bottom left; 右下角 右下=bottom right; "
    "顶部 上方 上面=top; 底部 下方 下面=bottom; 左侧 左边=left; 右侧 右边=right; 最上面 最上方 最顶部=topmost; "
    "最下面 最下方 最底部=bottommost; 最左边 最左侧=leftmost; 最右边 最右侧=rightmost"
)
_RELATIONS = _table(
    "所在行 所在的行 那一行 这一行 一行 那行 这行 行=in the row of; 旁边 旁=next to; 右侧 右边 后面=to the right of; "
    "左侧 左边 前面=to the left of; 下方 下面=below; 上方 上面=above; 之间=between"
)
_OPENERS = _table(
    "用于 用来 可以=that; 名为 叫 标有 标为=named; 显示为 写着 包含 内容为 值为=showing; 快捷键为=with the shortcut"
)
_STATES = _table("已勾选 已选中=checked; 未勾选 未选中=unchecked; 当前选中 选中=selected; 空=empty")
_NUMERALS = "一二三四五六七八九十"
_ORDINALS = {f"第{numeral}": number for number, numeral in enumerate(_NUMERALS, 1)} | {"最后": 0, "最后一": 0}
_MEASURES = {"个", "张", "条", "一个", "那个", "这个", "那", "这", "那一", "唯一"}
_INSIDE = {"中", "里", "内", "上", "里面"}
_COMMANDS = {"单击", "点击", "勾选", "请"}
_COLOUR = re.compile("[红绿蓝黄橙紫黑白灰]色")

_COMPOUNDS = {ordinal + measure for ordinal in _ORDINALS for measure in "个张条项行"} | {
    word + "的" for word in _INSIDE
}

LIGHT_VERBS = frozenset({"插入", "添加", "打开", "显示", "切换", "选择", "使用", "输入"})
GRAMMAR = frozenset(
    {*_KINDS, *_REGIONS, *_SIDES, *_RELATIONS, *_OPENERS, *_STATES, *_MEASURES, *_INSIDE, *_COMMANDS, *_ORDINALS}
    | _COMPOUNDS
)


def is_chinese(tokens: Sequence[Token]) -> bool:
    """An English description may name a Chinese label, and the other way round."""
    unquoted = [token for token in tokens if not token.quote]
    has_english_grammar = any(token.word in ("the", "in", "of", "to", "on") for token in unquoted)
    return any(is_unspaced(token.words[0]) for token in unquoted) and not has_english_grammar


def reordered(tokens: Sequence[Token]) -> list[Token]:
    """Whatever qualifies a thing comes before it, the widest first."""
    tokens = [part for token in tokens for part in _apart(token)]
    start = next((at for at, token in enumerate(tokens) if token.word not in _COMMANDS), 0)
    end = next((at for at, token in enumerate(tokens) if at > start and token.word in MARKS), len(tokens))
    *qualifiers, (head, _) = _pieces(tokens[start:end])
    lead, clauses = list[Token](), list[Token]()
    is_unnamed = all(token.word in _KINDS or token.word in _MEASURES for token in head)
    for at, (qualifier, is_a_place) in enumerate(qualifiers):
        if len(qualifier) == 1 and qualifier[0].word in _STATES:
            lead += _english(_STATES[qualifier[0].word])
        elif clause := _clause(qualifier, is_a_place, may_name=is_unnamed and at == len(qualifiers) - 1):
            clauses = clause + clauses
        else:
            head = [*qualifier, *head]  # In 减少缩进的菜单项 the name is the last qualifier.
    return [*_english("the"), *lead, *_noun(head), *clauses, *tokens[end:]]


def _english(text: str) -> list[Token]:
    return [Token((word,)) for word in text.split()]


def _apart(token: Token) -> list[Token]:
    """第三行 and 中的 are found whole, so that no other word takes a part of them."""
    if token.word in _COMPOUNDS:
        return [Token(token.words[:-1]), Token(token.words[-1:])]
    return [] if _COLOUR.fullmatch(token.word) else [token]


def _pieces(tokens: Sequence[Token]) -> Iterator[tuple[list[Token], bool]]:
    """Each qualifier and then the head, with whether a word such as 中 says that it is a place."""
    piece: list[Token] = []
    for at, token in enumerate(tokens):
        after = tokens[at + 1].word if at + 1 < len(tokens) else None
        is_inside = token.word in _INSIDE and bool(piece) and after is not None
        if token.word != "的" and not is_inside:
            piece.append(token)
        ends_a_row = _RELATIONS.get(token.word) == "in the row of" and len(piece) > 1
        runs_into_a_name = (token.word in _SIDES or ends_a_row) and after not in (None, "的", *_INSIDE, *_KINDS)
        if piece and after is not None and (token.word == "的" or is_inside or runs_into_a_name):
            yield piece, is_inside
            piece = []
    yield piece, False


def _clause(tokens: list[Token], is_a_place: bool, may_name: bool) -> list[Token]:
    """Nothing if it is rather the target's name."""
    first, last = tokens[0].word, tokens[-1].word
    if first in _OPENERS and len(tokens) > 1:
        return [*_english(_OPENERS[first]), *tokens[1:]]
    if last in _RELATIONS and len(tokens) > 1:
        is_a_side = last[0] in "左右" and tokens[-2].word in _REGIONS.keys() - _KINDS.keys()
        if not is_a_side and not (last in _SIDES and tokens[-2].word in ("对话框", "页面", "窗口", "菜单")):
            anchor = [_english("and")[0] if token.word in ("和", "与") else token for token in tokens[:-1]]
            return [*_english(_RELATIONS[last]), *_noun(anchor)]
    is_a_place = is_a_place or last in _SIDES or last in _REGIONS
    if may_name and not is_a_place and not any(token.word == "为" or token.quote for token in tokens[:-1]):
        return []
    grammar = _REGIONS | _SIDES | {"为": "is"}
    translated = (_english(grammar[token.word]) if token.word in grammar else [token] for token in tokens)
    return [*_english("in the"), *_noun([token for tokens in translated for token in tokens])]


def _noun(tokens: Sequence[Token]) -> list[Token]:
    """Its kind comes last, or first as in 单元格 B7."""
    tokens = [token for token in tokens if token.word not in _MEASURES]
    is_led = len(tokens) > 1 and tokens[1].cited and tokens[-1].word not in _KINDS
    result = list[Token]()
    for at, token in enumerate(tokens):
        if (number := _ORDINALS.get(token.word)) is not None:
            result += _english(f"{number}{({1: 'st', 2: 'nd', 3: 'rd'}).get(number, 'th')}" if number else "last")
        elif token.word in _KINDS and at == (0 if is_led else len(tokens) - 1):
            result += _english(_KINDS[token.word])
        else:
            result.append(token)
    return result
