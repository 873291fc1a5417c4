"""Settings, from `PLANTED_*` variables. docs/operation.md lists them."""

import psutil
from pydantic import ByteSize, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from planted.core import limits
from planted.core.errors import InvalidInput


def _share_of_memory(share: float) -> ByteSize:
    return ByteSize(share * psutil.virtual_memory().total)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PLANTED_", env_ignore_empty=True, frozen=True)

    redis_url: str | None = Field(None, pattern=r"^(rediss?|unix)://", repr=False)
    api_key: SecretStr | None = None
    expires_in: float | None = Field(None, gt=0, le=1e10)
    max_stored_bytes: ByteSize = Field(default_factory=lambda: _share_of_memory(0.3))
    max_job_bytes: ByteSize = Field(default_factory=lambda: _share_of_memory(0.5))
    max_upload_bytes: ByteSize = Field(ByteSize(limits.FILE_BYTES), le=limits.FILE_BYTES)
    max_open_jobs: int = Field(20_000, ge=1)
    allow_volatile_redis: bool = False
    blind_scores: int = Field(5, ge=1)
    lease_seconds: float = Field(10, ge=2)

    def require_redis_url(self) -> str:
        if self.redis_url is None:
            raise InvalidInput("set PLANTED_REDIS_URL, or run `planted serve`, which has its own")
        return self.redis_url


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]  # without its input, which may hold a password
        raise InvalidInput(f"PLANTED_{str(first['loc'][0]).upper()}: {first['msg']}") from None
