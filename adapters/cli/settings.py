"""Every setting: the core's options, and how to reach the outside world."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from minutebook.adapters.cli.fields import Secret, Url, is_secret
from minutebook.adapters.cli.platforms import PlatformSettings, declared
from minutebook.adapters.git_hosts.naming import choose_tokens, entries, key_of, read_tokens, read_watched
from minutebook.bot.options import Duration, Options
from minutebook.bot.ports.platform import Platform

PREFIX = "MINUTEBOOK_"
# These keep the names that their services' own tools use.
_SERVICES = ("openai_", *(f"{platform.folder}_" for platform in declared()))

Builder = Callable[[], Platform]


def variable(field: str) -> str:
    """A setting's name in the environment and in `.env`."""
    return field.upper() if field.startswith(_SERVICES) else PREFIX + field.upper()


def _database(value: str) -> str:
    scheme, _, rest = value.partition("://")
    if scheme in ("postgres", "postgresql", "postgresql+psycopg"):
        return f"postgresql+psycopg://{rest}"
    if value and not (scheme == "sqlite" and rest.startswith("/") and rest not in ("/", "/:memory:")):
        raise ValueError("write postgresql://USER:PASSWORD@HOST/NAME, or leave it out for SQLite")
    return value


def _positive(value: timedelta) -> timedelta:
    if not value:
        raise ValueError("it must be longer than 0")
    return value


def _second_or_more(value: timedelta) -> timedelta:
    if value < timedelta(seconds=1):
        raise ValueError("it must be 1s or longer")
    return value


def _listed(value: object) -> str:
    """With commas between, also for a list in `minutebook.toml`."""
    return ",".join(entries(",".join(map(str, value)) if isinstance(value, list) else str(value)))


def _readable_by(read: Callable[[str], object]) -> AfterValidator:
    def check(text: str) -> str:
        read(text)
        return text

    return AfterValidator(check)


_LISTED = BeforeValidator(_listed)
Wait = Annotated[Duration, AfterValidator(_positive)]
_LOWER = BeforeValidator(lambda value: str(value).lower())


if TYPE_CHECKING:
    _OfPlatforms = PlatformSettings
else:
    # The last base's fields come first.
    _OfPlatforms = type("_OfPlatforms", tuple(platform.settings for platform in reversed(declared())), {})


class Settings(_OfPlatforms, Options):
    """`sources` reads the values. A field with `repr=False` may hold a secret, and its value is never shown."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=False,
        alias_generator=variable,
        validate_by_name=True,
        validate_default=True,
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
    )

    openai_api_key: Secret = Field(default="", description="The model server's key, if any.")
    openai_base_url: Url = Field(default="https://api.openai.com/v1", description="Any OpenAI-compatible server.")
    model: str = Field(default="", description="The model that answers. With none, commands still work.")
    small_model: str = Field(
        default="",
        description="A cheaper model for background work. Naming one switches the listener on, "
        "unless `MINUTEBOOK_LISTENER` is `off`.",
    )
    embedding_model: str = Field(
        default="", description="The model for search by meaning: one on the server, or `local:` and an ONNX model."
    )
    model_timeout: Wait = Field(
        default=timedelta(seconds=90), description="How long the model may be silent before a call fails."
    )
    model_deadline: Wait = Field(
        default=timedelta(minutes=5), description="The longest that a call may take, retries included."
    )
    temperature: float | None = Field(
        default=None, ge=0, le=2, description="The sampling temperature. Unset, the server chooses."
    )
    max_tokens_field: Annotated[Literal["max_tokens", "max_completion_tokens"], _LOWER] = Field(
        default="max_tokens",
        description="The server's name for the answer limit: `max_tokens` or `max_completion_tokens`.",
    )
    reasoning_effort: Annotated[Literal["", "none", "minimal", "low", "medium", "high", "xhigh", "max"], _LOWER] = (
        Field(
            default="",
            description="How hard a model thinks: `none`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`. "
            "Unset, the server chooses.",
        )
    )
    thinking_tokens: int = Field(
        default=8000, ge=0, description="The tokens that a model may think for, on top of an answer's own."
    )
    model_api: Annotated[Literal["chat", "responses"], _LOWER] = Field(
        default="chat", description="The API to try first: `chat` (Chat Completions) or `responses`."
    )

    watch: Annotated[str, _LISTED, _readable_by(read_watched)] = Field(
        default="",
        repr=False,
        description="The repositories whose [pull requests](code.md#watching-a-repository) are checked, each after "
        "its project: `team=https://github.com/acme/shop`. Put commas between several.",
    )
    watch_token: Annotated[Secret, _LISTED, _readable_by(read_tokens)] = Field(
        default="", description="The Git host's token, or `HOST=TOKEN` for each of several hosts."
    )
    watch_strict: bool = Field(default=False, description="`on` makes a conflict fail the pull request's status.")
    watch_every: Annotated[Duration, AfterValidator(_second_or_more)] = Field(
        default=timedelta(minutes=1), description="How often each repository is asked for its pull requests."
    )
    watch_disclose: Annotated[str, _LISTED] = Field(
        default="",
        repr=False,
        description="Watched repositories where comments may quote a pack that is more private.",
    )

    home: Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())] = Field(
        default_factory=lambda: user_data_path("minutebook", appauthor=False),
        description="The folder for `minutebook.db` and `repos/`. By default, the user's data folder.",
    )
    database_url: Annotated[str, AfterValidator(_database)] = Field(
        default="", repr=False, description="A PostgreSQL URL, for several replicas. Unset, SQLite is used."
    )
    listen_certificate: str = Field(default="", description="The HTTP server's certificate chain (PEM), for HTTPS.")
    listen_key: str = Field(default="", description="The certificate's private key, if in a separate file.")
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _LOWER] = Field(
        default="info", description="`debug`, `info`, `warning` or `error`."
    )
    log_format: Annotated[Literal["text", "json"], _LOWER] = Field(
        default="text", description="`text`, or `json` for one object a line."
    )

    @model_validator(mode="after")
    def _platforms_whole(self) -> Self:
        for platform in declared():
            fields = platform.together(self, bool(self.listen)) if platform.together else tuple(platform.questions)
            given = [field for field in fields if getattr(self, field)]
            if given and (missing := [field for field in fields if field not in given]):
                raise ValueError(
                    f"{variable(given[0])} is set, but {variable(missing[0])} is not. "
                    "Set both or neither; `minutebook init` shows where to find them."
                )
        return self

    @model_validator(mode="after")
    def _reachable(self) -> Self:
        if self.listen_certificate and not self.public_url:
            raise ValueError(
                "MINUTEBOOK_LISTEN_CERTIFICATE is set, but MINUTEBOOK_PUBLIC_URL is not. "
                "Set it to https://NAME:PORT, with the name that the certificate is for."
            )
        hosted = self.openai_base_url == type(self).model_fields["openai_base_url"].default
        if (self.model or self.small_model) and hosted and not self.openai_api_key:
            raise ValueError(
                f"{variable('model' if self.model else 'small_model')} is set, but not where to reach it. "
                "Set OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own."
            )
        if (
            self.embedding_model
            and not self.embedding_model.startswith("local:")
            and hosted
            and not self.openai_api_key
        ):
            raise ValueError(
                f"{variable('embedding_model')} is set, but not where to reach it. "
                "Set OPENAI_API_KEY or OPENAI_BASE_URL, or begin it with local: for an ONNX model."
            )
        return self

    @model_validator(mode="after")
    def _watched_whole(self) -> Self:
        repositories = list(read_watched(self.watch))
        choose_tokens(repositories, read_tokens(self.watch_token))
        if repositories and self.disclosed - {each.key for each in repositories}:
            raise ValueError(
                "MINUTEBOOK_WATCH_DISCLOSE holds something that MINUTEBOOK_WATCH does not name. "
                f"Write whole addresses, such as {repositories[0].url}."
            )
        return self

    @property
    def disclosed(self) -> set[str]:
        return {key_of(each) for each in entries(self.watch_disclose)}

    @property
    def secrets(self) -> list[str]:
        values = [getattr(self, name) for name, field in type(self).model_fields.items() if is_secret(field)]
        password = self.database_url.partition("://")[2].rpartition("@")[0].partition(":")[2]
        return [value for value in (*values, password, *read_tokens(self.watch_token).values()) if value]


def configured(settings: Settings) -> dict[str, Builder]:
    """The platforms that are switched on, by name. None is imported until it is built."""
    return {
        platform.name: partial(platform.build, settings, settings.home / platform.folder)
        for platform in declared()
        if getattr(settings, platform.switch)
    }
