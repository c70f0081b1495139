"""The words that people use for kinds of elements, for icons, and for places on a screen."""

from dataclasses import dataclass

from pcagent.core.roles import Role
from pcagent.core.words import words

Words = tuple[str, ...]


@dataclass(frozen=True)
class Kind:
    """`roles` are what the word means. People also use it loosely for the `tolerated` ones, and for no others."""

    roles: frozenset[Role]
    tolerated: frozenset[Role] = frozenset()


def _set(text: str) -> frozenset[Role]:
    return frozenset(map(Role, filter(None, text.split(", "))))


def _kind(roles: str, tolerated: str = "") -> Kind:
    return Kind(_set(roles), _set(tolerated))


_BUTTONS = "button, toggle button"
_MENU_ITEMS = "menu item, check menu item, radio menu item, menu"
_LIST_ITEMS = "list item, tree item, table cell"
_TEXTS = "static, label, paragraph, text box, heading"
_ENTRIES = "entry, text, password text, spin button"

MENU_ITEMS = _set(_MENU_ITEMS)
DIALOGS = _set("dialog, alert, file chooser")
# Their names repeat those of the controls in them or beside them.
PASSIVE = _set("label, static, paragraph, heading, panel, table cell, tool bar, list, list item, table row, section")

FIELD = _kind(f"{_ENTRIES}, text box", "combo box, paragraph")
DROPDOWN = _kind("combo box", f"{_BUTTONS}, menu")
TEXT = _kind(_TEXTS, f"link, {_LIST_ITEMS}")
THUMBNAIL = _kind("list item", "image, link")
AREA = _kind(
    "document web, document text, document frame, document presentation, document spreadsheet, panel, shape, "
    "scroll pane, drawing area, canvas, text box, text"
)

_KINDS = {
    "button, toggle button, push button, toolbar button, toggle, switch, expander, arrow button, "
    "sidebar section": _kind(_BUTTONS, "link, combo box, radio button, check box, static, list item"),
    "icon, icon button, toolbar icon, tool, arrow, chevron, symbol": _kind(
        _BUTTONS, "link, image, icon, list item, page tab"
    ),
    "field, text field, input, input field, input box, text input, text box, textbox, text area, textarea, "
    "entry field, placeholder, password text, edit box": FIELD,
    "box, bar": _kind(f"{_ENTRIES}, text box, combo box, check box, check menu item"),
    "spin button, spin box, spinbox, spinner, stepper, number field, spin field": _kind("spin button", _ENTRIES),
    "checkbox, check box, tick box": _kind("check box, check menu item"),
    "radio button, radio option, radio": _kind("radio button, radio menu item"),
    "dropdown, drop down, drop down list, dropdown list, dropdown menu, drop down menu, combo box, combobox, "
    "selector, select box, picker, filter": DROPDOWN,
    "menu, submenu, sub menu": _kind("menu", "menu item"),
    "menu item, menu entry, submenu item, submenu entry, menu option, check menu item, radio menu item, command": _kind(
        _MENU_ITEMS
    ),
    "item, option, entry, choice": _kind(
        f"{_MENU_ITEMS}, {_LIST_ITEMS}, radio button, check box", f"link, page tab, icon, {_BUTTONS}"
    ),
    "thumbnail, preview thumbnail": THUMBNAIL,
    "list item, tree item, layout, row, category": _kind(f"{_LIST_ITEMS}, table row", "image, link"),
    "folder, file": _kind(f"{_LIST_ITEMS}, table row", "image, link, icon"),
    "link, hyperlink, breadcrumb": _kind("link"),
    "tab, page tab, sheet tab": _kind("page tab", "link, toggle button"),
    "cell, table cell, header cell": _kind("table cell", "column header, row header"),
    "header, heading, title, headline, column header, row header, table column header": _kind(
        "heading, column header, row header, table column header", f"toggle button, table cell, {_TEXTS}"
    ),
    "image, picture, photo, logo": _kind("image, icon", "link"),
    "text, label, paragraph, line, sentence, bullet, bullet point, static, caption, indicator, message": TEXT,
    "slider": _kind("slider"),
    "scroll bar, scrollbar": _kind("scroll bar"),
    "list, list box, table, grid": _kind("list, list box, table, tree table, tree", "combo box"),
    "pagination button, page button, page link": _kind(_BUTTONS, "link"),
    "page, web page, document, area, text area, editing area, canvas, pane, panel, shape, section": AREA,
    "toolbar, tool bar": _kind("tool bar"),
}
KINDS: dict[Words, Kind] = {}
for _phrases, _meaning in _KINDS.items():
    for _phrase in _phrases.split(", "):
        KINDS.setdefault(words(_phrase), _meaning)

# What an icon looks like or does, and then the names that programs give it.
_ALIASES = {
    "floppy, floppy disk, disk, diskette, 保存, 软盘": "save",
    "folder, open folder, open file, 打开": "open",
    "printer, 打印, 打印机": "print",
    "scissors, 剪切, 剪刀": "cut",
    "two pages, 复制": "copy",
    "clipboard, 粘贴": "paste",
    "paintbrush, brush, format painter, format paintbrush, 格式刷": "clone formatting, clone",
    "magnifying glass, magnifier, search, 搜索, 查找, 放大镜": "search, find, find and replace",
    "gear, cog, cogwheel, settings, 设置, 齿轮": "settings, preferences, options",
    "trash, trash can, bin, garbage, 删除, 垃圾桶": "delete, remove",
    "pencil, pen, 编辑, 铅笔": "edit, rename",
    "x, cross, close, 关闭": "close, dismiss, close sidebar deck, close pane, close find bar",
    "x, cross": "remove, clear",
    "plus, 添加, 加号": "add, new tab, increase, plus",
    "minus, 减号": "decrease, minus",
    "house, 主页": "home",
    "bell, notification, 通知, 铃铛": "notifications",
    "star, bookmark, bookmark star, 书签, 星形": "bookmark this tab, bookmark, favorite, favourite",
    "heart, 收藏, 心形": "like, favorite, favourite, wishlist",
    "cart, shopping cart, basket, 购物车": "cart, basket, shopping cart",
    "three dots, three dot, three dot menu, kebab, kebab menu, ellipsis, customize and control chromium": (
        "chromium, chrome, more, more options"
    ),
    "hamburger, hamburger menu, three lines": "menu",
    "profile, avatar, account, person, user": "you, profile, account",
    "refresh, circular arrow, reload this page, 刷新, 重新加载": "reload, refresh",
    "left arrow, back arrow, go back, 后退, 返回": "back",
    "right arrow, forward arrow, 前进": "forward",
    "address, url, omnibox, 地址": "address and search bar",
    "question mark, 帮助": "help",
    "chain, chain link, 超链接": "hyperlink, link",
    "picture, photo, 图片": "image",
    "omega, special character, special characters": "symbol",
    "sigma, sum, autosum": "select function, sum",
    "funnel, filter, 筛选": "autofilter, filter",
    "abc, spellcheck, spell check, 拼写检查": "spelling",
    "b, bold b, 加粗, 粗体": "bold",
    "i, slanted i, italics, 斜体": "italic",
    "u, underlined u, 下划线": "underline",
    "text color, underlined a, 字体颜色": "font color",
    "font, font family, 字体": "font name",
    "smiley, smiley face": "symbol shapes",
    "compass": "navigator",
    "paint bucket, bucket": "background color, fill color",
    "bar chart, column chart, graph": "chart",
    "download arrow, 下载": "download",
    "regex, regexp": "regular expression, regular expressions",
    "find next, next match, down arrow, downward": "down, next",
    "find previous, previous match, up arrow, upward": "up, previous",
    "bullets, bulleted list, bullet list, 项目符号": "unordered list",
    "numbering, numbered list, 编号": "ordered list",
    "percent sign, percentage, format as percent, 百分号, 百分比": "percent",
    "dollar, dollar sign, format as currency, 货币": "currency",
    "speech bubble, speech bubble shape": "callout shapes, comment, insert comment",
    "pilcrow, paragraph mark": "formatting marks",
    "grid": "table",
    "square, 矩形": "rectangle",
    "highlighter, highlighter pen": "character highlighting color, highlight color, highlighting",
    "formula, formula bar, formula input, formula bar input, formula bar input line, 编辑栏": "input line",
    "cell reference, cell address, 名称": "name box",
    "左对齐": "left, align left",
    "右对齐": "right, align right",
    "居中": "center, align center",
    "增加缩进": "increase indent",
    "减少缩进": "decrease indent",
    "全选": "select all",
    "替换": "replace",
    "完成": "done",
    "应用": "apply",
    "重置": "reset",
    "宽度": "width",
    "高度": "height",
    "title, slide title": "presentationtitle",
    "subtitle": "presentationsubtitle",
    "content, body, outline": "presentationoutliner",
    "format as number": "number",
    "format as date": "date",
    "play, start slideshow, start slide show": "start from first slide",
    "justify": "justified",
    "删除线": "strikethrough",
    "circle, oval, 椭圆": "ellipse",
    "撤销": "undo",
    "重做, 恢复": "redo",
    "取消": "cancel",
    "确定": "ok",
    "文件": "file",
    "新建": "new",
    "插入": "insert",
    "格式": "format",
    "视图": "view",
    "工具": "tools",
    "表格": "table",
    "图表": "chart",
    "标题": "title",
    "幻灯片": "slide",
    "字号": "font size",
}
ALIASES: dict[Words, set[Words]] = {}
for _phrases, _names in _ALIASES.items():
    for _phrase in _phrases.split(", "):
        ALIASES.setdefault(words(_phrase), set()).update(map(words, _names.split(", ")))
SPELLINGS = {"colour": "color", "centre": "center", "centered": "center", "centred": "center", "grey": "gray"}

ORDINALS = dict(zip(words("first second third fourth fifth sixth seventh eighth ninth tenth"), range(10), strict=True))
ORDINALS |= {f"{n}{({1: 'st', 2: 'nd', 3: 'rd'}).get(n, 'th')}": n - 1 for n in range(1, 21)}
ORDINALS |= {"last": -1, "penultimate": -2}

# Each word's pull across and down the screen.
PLACES = {
    **dict.fromkeys(("top", "upper", "topmost"), (0, -1)),
    **dict.fromkeys(("bottom", "lower"), (0, 1)),
    **dict.fromkeys(("left", "leftmost"), (-1, 0)),
    **dict.fromkeys(("right", "rightmost"), (1, 0)),
}

STATES = {
    **dict.fromkeys(("checked", "ticked"), "checked"),
    **dict.fromkeys(("unchecked", "unticked", "unselected"), "unchecked"),
    **dict.fromkeys(("selected", "active", "current"), "selected"),
    "highlighted": "highlighted",
    "empty": "empty",
}

ARTICLES = frozenset(words("the a an this its"))
GLUE = frozenset(words("the a an as to and of this for in on do"))
NEGATIONS = frozenset(words("not no don't never without"))
LOOKS = frozenset(STATES) | frozenset(
    words(
        "red green blue yellow orange purple pink black white gray dark light small little tiny large big wide round "
        "main only browser browser's chromium's currently"
    )
)
NAMING = frozenset(
    words(
        "labelled labeled named called titled reading reads saying says that with showing shows "
        "containing starting beginning currently"
    )
)
PREPOSITIONS = frozenset(words("in on at of inside within under below beneath above beside near from for to by after"))
CLAUSES = frozenset(words("which that next located just directly immediately between about whose showing containing"))
# Words for a place that say nothing of which it is.
VAGUE = (ARTICLES | LOOKS | frozenset(PLACES)) | frozenset(
    words(
        "open opened context dropdown popup confirmation box dialog window menu submenu section group card panel pane "
        "area row click list corner screen side far start end middle center just directly bar edge part strip sidebar "
        "being edited one options settings"
    )
)
# Nor do these, though each is also a thing that a command may act on.
REGIONS = frozenset(
    words(
        "header footer navigation nav pagination table grid column slide sheet tab document canvas text "
        "site website web app application controls tools icons buttons deck"
    )
)
