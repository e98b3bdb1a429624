"""A FastAPI service, written as FastAPI's tutorial teaches."""

import hashlib
import os
import secrets
from collections.abc import AsyncIterable
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated
from uuid import UUID

from fastapi import (
    Cookie,
    Depends,
    FastAPI,
    Form,
    Header,
    HTTPException,
    Query,
    Request,
    Response,
    UploadFile,
)
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import FileResponse
from fastapi.security import OAuth2PasswordBearer, OAuth2PasswordRequestForm
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, Field

FILES = Path(os.environ["DEPOT_FILES"])

app = FastAPI()
app.add_middleware(GZipMiddleware)


class Parcel(BaseModel):
    id: int
    weight_kg: float = Field(gt=0)
    label: str = Field(min_length=1)


class Shipment(BaseModel):
    tracking_id: UUID
    address_line_1: str | None = None
    declared_value: Decimal
    ships_on: date
    scanned_at: datetime
    parcels: list[Parcel]


class Filter(BaseModel):
    text: str
    tags: list[str]
    is_fragile: bool
    since: datetime


class Receipt(BaseModel):
    filename: str | None
    content_type: str | None
    text: str
    note: str


PARCELS = [Parcel(id=n, weight_kg=n / 4, label=f"Parcel {n}\n天") for n in range(1, 21)]
SHIPMENT = Shipment(
    tracking_id=UUID("0b9d6a52-3c1e-4f7a-9d20-5e8f1a2b3c4d"),
    address_line_1="1 Main Street",
    declared_value=Decimal("12345678901234567.80"),
    ships_on=date(2024, 2, 29),
    scanned_at=datetime(2024, 2, 29, 13, 45, 10, 678901, tzinfo=UTC),
    parcels=PARCELS[:1],
)

users_by_token: dict[str, str] = {}
bearer = OAuth2PasswordBearer(tokenUrl="token")


async def current_user(token: Annotated[str, Depends(bearer)]) -> str:
    if token not in users_by_token:
        raise HTTPException(401, "Unknown token", headers={"WWW-Authenticate": "Bearer"})
    return users_by_token[token]


@app.post("/token")
async def sign_in(form: Annotated[OAuth2PasswordRequestForm, Depends()]):
    if form.password != "a+b c&d=é":
        raise HTTPException(400, "Wrong password")
    token = secrets.token_urlsafe()
    users_by_token[token] = form.username
    return {"access_token": token, "token_type": "bearer"}


@app.get("/me/")
async def me(user: Annotated[str, Depends(current_user)]):
    return {"username": user}


@app.put("/preference", status_code=204)
async def set_preference(value: str, response: Response):
    response.set_cookie("preference", value, httponly=True)


@app.delete("/preference", status_code=204)
async def delete_preference(response: Response):
    response.delete_cookie("preference")


@app.get("/preference")
async def get_preference(preference: Annotated[str | None, Cookie()] = None):
    return {"preference": preference}


@app.get("/parcels/")
async def list_parcels(
    request: Request, response: Response, skip: int = 0, limit: int = 5
) -> list[Parcel]:
    links = {"first": 0}
    if skip + limit < len(PARCELS):
        links["next"] = skip + limit
    response.headers["Link"] = ", ".join(
        f'<{request.url.include_query_params(skip=start)}>; rel="{relation}"'
        for relation, start in links.items()
    )
    return PARCELS[skip : skip + limit]


@app.get("/parcels/lines")
async def stream_parcels() -> AsyncIterable[Parcel]:
    for parcel in PARCELS:
        yield parcel


@app.get("/parcels/events", response_class=EventSourceResponse)
async def watch_parcels(
    last_event_id: Annotated[int, Header()] = 0,
) -> AsyncIterable[ServerSentEvent]:
    """Ends after eight events, as behind a proxy that limits the life of a response."""
    yield ServerSentEvent(comment="connected", retry=10)
    for parcel in PARCELS[last_event_id : last_event_id + 8]:
        yield ServerSentEvent(data=parcel, event="scanned", id=str(parcel.id))
    if last_event_id + 8 >= len(PARCELS):
        yield ServerSentEvent(raw_data="[DONE]")


@app.get("/shipments/latest")
async def latest_shipment() -> Shipment:
    return SHIPMENT


@app.post("/shipments/", status_code=201)
async def create_shipment(shipment: Shipment) -> Shipment:
    return shipment


@app.get("/filter")
async def read_filter(query: Annotated[Filter, Query()]) -> Filter:
    return query


@app.get("/opening-time")
async def opening_time() -> datetime:
    """A time without a zone, as `datetime.now()` and most database columns give."""
    return datetime(2024, 2, 29, 13, 45, 10)


@app.post("/files/")
async def upload_form(file: UploadFile, note: Annotated[str, Form()]) -> Receipt:
    text = (await file.read()).decode()
    return Receipt(filename=file.filename, content_type=file.content_type, text=text, note=note)


def stored_file(name: str) -> Path:
    return FILES / hashlib.sha256(name.encode()).hexdigest()


@app.put("/files/{name}", status_code=204)
async def upload_raw(name: str, request: Request):
    stored_file(name).write_bytes(await request.body())


@app.get("/files/{name}")
async def download(name: str):
    if not stored_file(name).exists():
        raise HTTPException(404, "No such file")
    return FileResponse(stored_file(name), filename=name)
