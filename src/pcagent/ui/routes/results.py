"""Routes that show row runs and evaluations as tables, and tell how an episode can be run again."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from pcagent.app.page import results
from pcagent.ui.routes.shared import download, reply

router = APIRouter()


@router.get("/")
def listing() -> Response:
    return reply(results.listing())


@router.get("/tables/{id}")
def table(id: str, only: str | None = None, page: Annotated[int, Query(ge=0)] = 0) -> Response:
    return reply(results.table(id, only, page))


@router.get("/tables/{id}/rows/{number}")
def row(id: str, number: int) -> Response:
    return reply(results.row(id, number))


@router.get("/tables/{id}/rows/{number}/files/{index}")
def file(id: str, number: int, index: int) -> Response:
    path = results.file(id, number, index)
    return download(path.name, path)


@router.get("/evaluations/{id}")
def evaluation(id: str) -> Response:
    return reply(results.evaluation(id))


@router.get("/episodes/{id}")
def how_to_run_again(id: str) -> Response:
    return reply(results.how_to_run_again(id))
