"""The HTTP API, under /api/v1."""

import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import IO, Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query
from fastapi.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel, StrictInt
from starlette.concurrency import run_in_threadpool

from arena.contest.handing_in.logs import check_of, log_of
from arena.contest.handing_in.versions import Version
from arena.contest.ladder import duels
from arena.contest.ladder.matches import LAST
from arena.contest.listing import version_rows
from arena.contest.people.teams import all_teams, entered_teams, fold, team_with_id
from arena.contest.uploads import MEGABYTE, Refusal, files_of
from arena.server import guards
from arena.server.routes.team import receive_upload
from arena.server.visit import API, NOT_FOUND, SignedIn, Viewer, Visit, saving_as
from arena.text import decode, printable


class Problem(BaseModel):
    detail: str


class VersionRow(BaseModel):
    id: int
    team: str
    version: int
    status: Literal["checking", "accepted", "refused"]
    detail: str
    digest: str
    entry_digest: str | None
    submitted_at: str
    late: Literal["no", "yes", "unknown"]
    counts: bool
    sender: str
    file: str | None
    language: str | None
    note: str
    comment: str
    restores: int | None


class CheckedVersion(VersionRow):
    check: str


class DuelRequest(BaseModel):
    version: StrictInt
    against: StrictInt | str


_REFUSAL = {
    "description": "A refusal, which says why.",
    "content": {"application/json": {"schema": Problem.model_json_schema()}},
}
router = APIRouter(
    prefix=API,
    dependencies=[Depends(HTTPBearer(auto_error=False))],  # for the document; `Visit` reads it
    responses={"4XX": _REFUSAL, 422: _REFUSAL},
)
_FILE_FORM = {
    "type": "object",
    "required": ["file"],
    "properties": {"file": {"type": "string", "format": "binary"}, "comment": {"type": "string"}},
}
_UPLOAD = {
    "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FILE_FORM}}}
}
_MOST_SHOWN = 4 * MEGABYTE  # of all a version's files together
_ZIP: dict[int | str, dict[str, Any]] = {200: {"content": {"application/zip": {}}}}


@router.get("/standings")
def standings(visit: Viewer) -> JSONResponse:
    """The ladder's ranking. It needs no token, unless the contest is private."""
    return JSONResponse(visit.standings().to_json())


@router.post("/versions", status_code=202, openapi_extra=_UPLOAD)
async def upload(visit: SignedIn) -> CheckedVersion:
    """Hand in a file or an archive. It is stored when this answers, and checked soon after."""
    return await run_in_threadpool(_described, visit, await receive_upload(visit))


@router.get("/versions")
def versions(visit: SignedIn) -> list[VersionRow]:
    """The team's own, the oldest first. The organiser gets every team's."""
    teams = [visit.team] if visit.team else entered_teams(visit.contest)
    return [VersionRow(**_with_receipt(row)) for row in version_rows(visit.contest, teams)]


@router.get("/versions/{id}")
def version(visit: SignedIn, id: int) -> CheckedVersion:
    """One version, with the whole text of its check."""
    return _described(visit, visit.version(id))


@router.get("/versions/{id}/source", response_class=PlainTextResponse)
def source(visit: SignedIn, id: int) -> Response:
    """Its source as text. Several files follow one another, each under its name."""
    with visit.site.heavy_work():
        return PlainTextResponse(_as_text(files_of(visit.contest, visit.version(id))))


@router.get("/versions/{id}/archive", response_class=Response, responses=_ZIP)
def archive(visit: SignedIn, id: int) -> Response:
    """All its files, as a zip."""
    found = visit.version(id)
    with visit.site.heavy_work():
        packed = _as_zip(files_of(visit.contest, found))
    name = saving_as(f"version-{found.number}.zip")
    return StreamingResponse(_chunks(packed), headers=name, media_type="application/zip")


@router.get("/versions/{id}/log", response_class=PlainTextResponse)
def log(visit: SignedIn, id: int) -> Response:
    """Its check, its tracebacks and what it printed."""
    found = visit.version(id)
    return PlainTextResponse(log_of(visit.contest, found.id) or found.detail)


@router.get("/matches")
def matches(
    visit: SignedIn,
    team: str = "",
    before: Annotated[int, Query(ge=1, description="Only matches with a lower number.")] = LAST,
    limit: Annotated[int, Query(ge=1, le=guards.MOST_ROWS)] = 100,
) -> JSONResponse:
    """Export rows, the newest first. The `Link` header leads to the next page."""
    named = [each for each in all_teams(visit.contest).values() if fold(each.name) == fold(team)]
    if team and not named:
        raise Refusal(404, "No team has that public name.")
    found = visit.matches(named[0] if team else None, limit + 1, before)
    headers = {}
    if len(found) > limit:
        query = urlencode({"team": team, "before": found[limit - 1].record.match, "limit": limit})
        headers["Link"] = f'<{visit.site.prefix}{API}/matches?{query}>; rel="next"'
    own = visit.team.id if visit.team else None
    return JSONResponse([each.exported(own) for each in found[:limit]], headers=headers)


@router.get("/matches/{id}")
def match(visit: SignedIn, id: int) -> JSONResponse:
    """One export row. A fault's detail is empty, except for its own team and the organiser."""
    return JSONResponse(visit.match(id).exported(visit.team.id if visit.team else None))


@router.post("/duels", status_code=202)
def ask_for_duel(visit: SignedIn, asked: DuelRequest) -> JSONResponse:
    """A version of the team's own, by its id, against another or against a baseline's name."""
    team, rival = visit.own_team(), asked.against
    against = visit.version(rival) if isinstance(rival, int) else rival
    duel = duels.ask_for_duel(visit.contest, team, visit.version(asked.version), against)
    return JSONResponse(_duel_json(duel), 202)


@router.get("/duels/{id}")
def duel(visit: SignedIn, id: int) -> JSONResponse:
    """Its `status`, and its result so far, as `arena duel --format json` gives one."""
    if not (found := duels.duel_with_id(visit.contest, id) if 0 < id < LAST else None):
        raise Refusal(404, NOT_FOUND)
    visit.version(found.version.id)  # which only its own team and the organiser may see
    return JSONResponse(_duel_json(found))


def _duel_json(duel: duels.Duel) -> dict[str, Any]:
    """It has no seed, since its deals are drawn as the ladder's are."""
    return {"id": duel.id, "status": duel.status, **asdict(duel.result), "seed": None}


def _with_receipt(row: dict[str, Any]) -> dict[str, Any]:
    return row | {"digest": row["receipt"], "entry_digest": row["digest"]}


def _described(visit: Visit, version: Version) -> CheckedVersion:
    rows = version_rows(visit.contest, [team_with_id(visit.contest, version.team)])
    [row] = [each for each in rows if each["id"] == version.id]
    return CheckedVersion(**_with_receipt(row), check=check_of(visit.contest, version.id))


def _as_text(files: dict[str, Path]) -> bytes:
    """A lone file as it is. Several follow one another, each under its name."""
    parts, room = [], _MOST_SHOWN
    for name, path in files.items():
        with path.open("rb") as file:
            data = file.read(room + 1)
        is_binary = b"\0" in data and not data.startswith((b"\xff\xfe", b"\xfe\xff"))
        if is_binary or len(data) > room:
            text = "(This file is not text, or is too long to show. Download the version.)\n"
        elif len(files) == 1 and data.decode("utf-8", "ignore").encode() == data:
            return data
        else:
            text, room = decode(data, errors="replace"), room - len(data)
        parts.append(text if len(files) == 1 else f"==> {printable(name)} <==\n{text}")
    return "\n".join(parts).encode("utf-8", "replace")


def _as_zip(files: dict[str, Path]) -> IO[bytes]:
    packed = tempfile.TemporaryFile()  # noqa: SIM115 (`_chunks` closes it)
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for name, path in files.items():
            archive.write(path, name.encode("utf-8", "replace").decode())
    packed.seek(0)
    return packed


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while data := file.read(2**18):
            yield data
