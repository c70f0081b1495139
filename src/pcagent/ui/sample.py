"""A small site to learn on, in English and in Chinese, and a table to go with it."""

import csv
import io
import json
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from pcagent.app.home import library
from pcagent.core.home import home

SITES = {"sample": "/en", "sample-zh": "/zh"}

_FOLDER = Path(__file__).parent / "sample_site"
_FIELDS, _LONGEST, _LISTED = ("name", "company", "country"), 80, 200


@dataclass(frozen=True)
class _Wording:
    title: str
    heading: str
    labels: tuple[str, str, str]
    button: str
    added: str
    missing: str
    listed: str
    none: str
    countries: tuple[str, ...]
    rows: tuple[tuple[str, str, str], ...]


_WORDINGS = {
    "en": _Wording(
        *("Sample CRM", "New customer", ("Name", "Company", "Country"), "Save"),
        *("The customer {} was added.", "The name is required.", "Customers", "Nobody yet."),
        ("Brazil", "Canada", "Germany", "India", "Japan", "Kenya", "Peru"),
        (
            ("Ada King", "Globex", "Peru"),
            ("Tomas Brandt", "Initech", "Germany"),
            ("Priya Okafor", "Umbrella", "Kenya"),
            ("Rui Matos", "Wonka", "Brazil"),
            ("Hana Sato", "Acme", "Japan"),
            ("Lars Whitlock", "Stark Works", "Canada"),
        ),
    ),
    "zh": _Wording(
        *("示例客户系统", "新客户", ("姓名", "公司", "国家"), "保存"),
        *("已成功添加客户 {}。", "姓名为必填项。", "客户", "还没有客户。"),
        ("巴西", "加拿大", "德国", "印度", "日本", "肯尼亚", "秘鲁"),
        (
            ("李明", "远山物流", "秘鲁"),
            ("陈静", "青禾食品", "德国"),
            ("赵磊", "北辰电子", "肯尼亚"),
            ("孙悦", "海川贸易", "巴西"),
            ("周凯", "云杉设计", "日本"),
            ("吴婷", "长风机械", "加拿大"),
        ),
    ),
}


def site() -> Starlette:
    pages = [Route(path, _page, methods=["GET", "POST"]) for path in SITES.values()]
    return Starlette(routes=[*pages, Route("/site.css", lambda _: FileResponse(_FOLDER / "site.css"))])


def table(name: str) -> bytes:
    wording, file = _WORDINGS[SITES[name][1:]], io.StringIO()
    csv.writer(file).writerows([wording.labels, *wording.rows])
    return file.getvalue().encode("utf-8-sig")


async def _page(request: Request) -> Response:
    import jinja2

    path, log = request.url.path, home() / "sample-customers.jsonl"
    lines = log.read_bytes().split(b"\n")[:-1] if log.exists() else []  # The last may be torn.
    wording, customers = _WORDINGS[path[1:]], list(map(json.loads, lines))
    if "token" in request.query_params:  # A cookie stands for it now, and it need not be in a recording's pictures.
        return RedirectResponse(path, 303)
    if request.method == "POST":
        given = dict(parse_qsl((await request.body()).decode(errors="replace")))
        customer = [given.get(field, "").strip()[:_LONGEST] for field in _FIELDS]
        if not customer[0]:
            return RedirectResponse(f"{path}?missing", 303)
        library().prepare()
        with log.open("a", encoding="utf-8") as file:
            print(json.dumps(customer), file=file)
        return RedirectResponse(f"{path}?added={len(customers)}", 303)
    added = next((each for n, each in enumerate(customers) if str(n) == request.query_params.get("added")), None)
    template = jinja2.Template((_FOLDER / "site.html").read_text(encoding="utf-8"), autoescape=True)
    shown = {"added": added, "missing": "missing" in request.query_params, "customers": customers[::-1][:_LISTED]}
    return HTMLResponse(template.render(language=path[1:], words=wording, **shown))
