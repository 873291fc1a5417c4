"""The application, and the server that runs it."""

import asyncio
import contextlib
import json
import socket
from collections.abc import AsyncIterator
from types import FrameType

import uvicorn
from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

import planted
from planted_service.web import errors
from planted_service.web.context import Context
from planted_service.web.gate import Gate
from planted_service.web.parameters import refuse_unknown_parameters
from planted_service.web.routes import claims, exports, instances, jobs, pages, system
from planted_worker.settings import Settings
from planted_worker.store.handle import Store
from planted_worker.tasks.queue import Queue


@contextlib.asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    listener = asyncio.create_task(app.state.context.subscription.listen())
    yield
    listener.cancel()


def create_app(settings: Settings) -> FastAPI:
    app: FastAPI = FastAPIOffline(
        title="planted",
        version=planted.__version__,
        summary="Hide a structure in noise and find it again.",
        lifespan=_lifespan,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        responses=errors.DOCUMENTED,
        generate_unique_id_function=lambda route: route.name,
        # This only documents the key, and gives /docs its button. `Gate` checks it.
        dependencies=[
            Depends(HTTPBearer(auto_error=False, description="PLANTED_API_KEY, if set.")),
            Depends(refuse_unknown_parameters),
        ],
    )
    app.state.context = Context(Store.open(settings, Queue(settings.require_redis_url()).send))
    for module in (instances, jobs, claims, exports, system, pages):
        app.include_router(module.router)
    app.mount("/static", StaticFiles(packages=[("planted_service.web", "static")]))
    errors.install(app)
    app.add_middleware(Gate, settings=settings)
    return app


def openapi_text() -> str:
    return json.dumps(create_app(Settings(redis_url="redis://unused")).openapi(), indent=1) + "\n"


def run_api(settings: Settings, listener: socket.socket) -> None:
    app = create_app(settings)

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            asyncio.get_running_loop().call_soon_threadsafe(app.state.context.subscription.close)
            super().handle_exit(sig, frame)

    config = uvicorn.Config(
        app, log_config=None, access_log=False, timeout_graceful_shutdown=5, timeout_keep_alive=30
    )
    Server(config).run([listener])
