"""Settings: flags win over PCAGENT_* variables, which win over config.toml in the home folder."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
    TomlConfigSettingsSource,
)

from pcagent.core.errors import UserError
from pcagent.core.geometry import Size
from pcagent.core.home import home
from pcagent.core.steps import Spending, Usage
from pcagent.models.providers import CONTEXT_TOKENS, PROVIDERS, REPLY_TOKENS, provider_of
from pcagent.models.sources import LOCAL

LARGEST = Size(8192, 8192)
THIS_SCREEN = "local"
# The variables that hold secret settings.
CREDENTIALS = (
    *("PCAGENT_API_KEY", "PCAGENT_GROUNDER_API_KEY", "PCAGENT_JUDGE_API_KEY", "PCAGENT_VNC_PASSWORD"),
    *(name for provider in PROVIDERS.values() for name in provider.key_variables),
)
# The settings that hold each model's name, address and key.
PLANNER = "model", "base_url", "api_key"
POINTER = "grounder_model", "grounder_url", "grounder_api_key"
JUDGE = "judge_model", "judge_url", "judge_api_key"


def parse_size(text: str, smallest: Size) -> Size:
    found = re.fullmatch(r"\s*(\d{1,5})\s*[x×]\s*(\d{1,5})\s*", text, re.IGNORECASE)
    size = Size(int(found[1]), int(found[2])) if found else None
    if size is None or not all(low <= side <= high for low, side, high in zip(smallest, size, LARGEST, strict=True)):
        raise UserError(f"{text!r} is not a screen size.", f"Write it like 1920x1080, from {smallest} to {LARGEST}.")
    return size


class Prices(BaseModel):
    """For a million tokens. Where a cache's price is left out, it is the input's."""

    model_config = ConfigDict(extra="forbid")

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None

    def cost(self, usage: Usage) -> float:
        cost = usage.input_tokens * self.input + usage.output_tokens * self.output
        for tokens, price in (usage.cached_tokens, self.cached), (usage.cache_write_tokens, self.cache_write):
            cost += 0 if price is None else tokens * (price - self.input)
        return cost / 1e6


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PCAGENT_", env_ignore_empty=True, extra="forbid")

    base_url: str | None = None
    model: str | None = None
    api_key: SecretStr | None = None
    grounder_url: str | None = None
    grounder_model: str | None = None
    grounder_dialect: str | None = None
    grounder_api_key: SecretStr | None = None
    judge_url: str | None = None
    judge_model: str | None = None
    judge_api_key: SecretStr | None = None
    timeout: PositiveFloat = 600
    screenshot: str = "1920x1200"
    dialect: str | None = None
    coordinates: Literal["pixels", "0-1000"] | None = None
    controls: NonNegativeInt = 0
    reply_tokens: PositiveInt = REPLY_TOKENS
    context_tokens: PositiveInt = CONTEXT_TOKENS
    prices: dict[str, Prices] = {}
    outage_minutes: NonNegativeFloat = 30
    mcp_wait_seconds: PositiveFloat = 45  # Assistants cancel a request after about 60.
    risky: list[str] | None = None
    denied: list[str] | None = None
    desktop: str = THIS_SCREEN
    vnc_password: SecretStr | None = None

    collector: str | None = None
    exclude: list[str] = []
    exclude_password_managers: bool = True
    rollover_idle_seconds: PositiveFloat = 600
    rollover_steps: PositiveInt = 2000
    rollover_megabytes: PositiveFloat = 200

    @property
    def model_is_local(self) -> bool:
        return (self.model or "").startswith(LOCAL)

    @property
    def model_place(self) -> str:
        return "in this process" if self.model_is_local else f"at {self.base_url}"

    @property
    def grounder_place(self) -> str:
        return "in this process" if (self.grounder_model or "").startswith(LOCAL) else f"at {self.grounder_url}"

    def spending(self, model: str, usage: Usage) -> Spending:
        prices = self.prices.get(model) or self.prices.get(model.partition(":")[2])
        return Spending(model, usage, prices.cost(usage) if prices else None)

    @classmethod
    def load(cls, **flags: object) -> "Settings":
        """A flag that is None was not given."""
        flags = {name: value for name, value in flags.items() if value is not None}
        try:
            settings = cls(**flags)  # type: ignore[arg-type]
        except (tomllib.TOMLDecodeError, UnicodeDecodeError, OSError) as error:
            raise UserError(f"Cannot read {_config_file()}: {error}.", "Mend it; it is TOML in UTF-8.") from error
        except SettingsError as error:
            raise UserError(
                f"A setting is wrong: {error}.", 'In a variable, write a list as ["one", "two"].'
            ) from error
        except ValidationError as error:
            name, problem = str(error.errors()[0]["loc"][0]), error.errors()[0]["msg"]
            raise UserError(
                f"The setting {name} is wrong: {problem}.", f"Check PCAGENT_{name.upper()} and {_config_file()}."
            ) from error
        for names in PLANNER, POINTER, JUDGE:
            settings._complete(*names, flags)
        return settings

    def _complete(self, model: str, url: str, key: str, flags: Mapping[str, object]) -> None:
        """Gives `anthropic:NAME` its address and key.

        Those in config.toml belong to the model there, and not to one that a flag names: its key must not go to that
        server, nor that server's key to its maker.
        """

        def rank(name: str) -> int:
            if getattr(self, name) is None:
                return 0
            return 3 if name in flags else 2 if os.environ.get(f"PCAGENT_{name.upper()}") else 1

        if not (name := provider_of(getattr(self, model))):
            return
        provider, has_url = PROVIDERS[name], rank(url) >= rank(model)
        if rank(key) < rank(model) and not (has_url and rank(key) > 1):
            usual = os.environ.get(provider.key_variable)
            setattr(self, key, SecretStr(usual) if usual else None)
        if not has_url:
            setattr(self, url, provider.address())

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls, _config_file())


def _config_file() -> Path:
    return home() / "config.toml"
