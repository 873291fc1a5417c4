"""Pages for people. They are rendered here, and their one script only calls the API."""

import contextlib
import json
import shlex
from importlib import resources
from typing import Annotated, Any

import jinja2
from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from planted.plots.choices import default_metric
from planted.problems import PROBLEMS
from planted.specs.results import ENDED, Job, SolveResult, SweepResult
from planted.specs.sweeps import kind_of, parse_experiment
from planted_service import wording
from planted_service.web import access
from planted_service.web.context import Cursor, Id, Shared
from planted_worker.store.refusals import NotFound

router = APIRouter(include_in_schema=False)

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("planted_service.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.filters["number"] = wording.number
_HEADERS = {"Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'"}
_MOST_ROWS = 300  # the rest are in the downloads
_JOBS_PER_PAGE = 25


def _page(template: str, status: int = 200, **values: Any) -> Response:
    return HTMLResponse(_TEMPLATES.get_template(template).render(values), status, _HEADERS)


def _examples() -> list[dict[str, str]]:
    examples = []
    for file in (resources.files("planted_service.web") / "examples").iterdir():
        if not file.name.endswith(".json"):
            continue
        spec = json.loads(text := file.read_text(encoding="utf-8"))
        title = spec.get("title") or file.name.removesuffix(".json").replace("-", " ").capitalize()
        examples.append({"title": title, "kind": kind_of(spec), "text": text})
    return sorted(examples, key=lambda example: (example["kind"], example["title"]))


@router.get("/")
def home(context: Shared, cursor: Cursor = None) -> Response:
    jobs = context.jobs.page(before=cursor, limit=_JOBS_PER_PAGE)
    problems = sorted(PROBLEMS.values(), key=lambda problem: problem.data != "graph")
    return _page("home.html", page=jobs, examples=_examples(), problems=problems)


def _join_commands(job: Job, request: Request) -> list[str]:
    """For each external solver of a job."""
    url = str(request.base_url).rstrip("/")
    return [
        shlex.join(
            ["planted", "join", job.id, "--url", url, "--command", f"{name}=./solver {{file}}"]
        )
        for name in parse_experiment(job.request).externals
    ]


@router.get("/jobs/{job_id}")
def job_page(job_id: Id, request: Request, context: Shared) -> Response:
    try:
        job = context.jobs.job(job_id)
    except NotFound:
        return _page("missing.html", 404)
    words = ["curl", f"{request.base_url}v1/jobs/{job.kind}", "--json", json.dumps(job.request)]
    key = wording.KEY_FLAG if context.store.database.settings.api_key else ""
    values: dict[str, Any] = {
        "verdict": None,
        "table": None,
        "instance": None,
        "has_picture": False,
    }
    if isinstance(job.result, SweepResult):
        metrics = [
            "rate",
            "time_to_solution",
            *("gap" for point in job.result.points if point.gap is not None),
            *(name for p in job.result.points for name in p.means),
        ]
        values |= {"table": wording.table(job.result, job.request["metric"]), "has_picture": True}
        values["metrics"] = list(dict.fromkeys([default_metric(job.result), *metrics]))
        values["remarks"] = wording.remarks(job.result)
        values["unclaimed"] = [] if job.status in ENDED else _join_commands(job, request)
    elif isinstance(job.result, SolveResult):
        values |= {"verdict": wording.verdict(job.result), "has_picture": "model" in job.request}
    if "instance" in job.request:
        with contextlib.suppress(NotFound):
            values["instance"] = context.instances.info(job.request["instance"])
            values["has_picture"] = job.result is not None
    is_open = job.status not in ENDED
    curl = shlex.join(words) + key
    return _page("job.html", job=job, is_open=is_open, curl=curl, most_rows=_MOST_ROWS, **values)


@router.get("/login")
def login_page() -> Response:
    return _page("login.html", is_wrong=False)


@router.post("/login")
def log_in(key: Annotated[str, Form()], request: Request, context: Shared) -> Response:
    response = RedirectResponse("/", 303)
    if secret := context.store.database.settings.api_key:
        if not access.same_secret(key, secret.get_secret_value()):
            return _page("login.html", 401, is_wrong=True)
        token = access.session_token(secret.get_secret_value())
        is_https = request.url.scheme == "https"
        response.set_cookie(access.COOKIE, token, secure=is_https, httponly=True, samesite="strict")
    return response
