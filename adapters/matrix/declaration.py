"""Matrix's settings, and how it is set up and built."""

from pathlib import Path

from pydantic import Field

from minutebook.adapters.cli.fields import Secret, Url
from minutebook.adapters.cli.platforms import Declaration, PlatformSettings
from minutebook.bot.ports.platform import Platform, PlatformError


class MatrixSettings(PlatformSettings):
    matrix_homeserver: Url = Field(default="", description="The Matrix homeserver's URL.")
    matrix_access_token: Secret = Field(default="", description="The Matrix account's token.")


def _build(settings: MatrixSettings, folder: Path) -> Platform:
    from minutebook.adapters.matrix.platform import MatrixPlatform

    return MatrixPlatform(settings.matrix_homeserver, settings.matrix_access_token, folder)


async def _check(settings: MatrixSettings) -> list[str]:
    from minutebook.adapters.matrix.platform import check

    try:
        print(f"Signed in as {await check(settings.matrix_homeserver, settings.matrix_access_token)}.")
    except PlatformError as error:
        return [str(error)]
    return []


PLATFORM = Declaration(
    name="Matrix",
    settings=MatrixSettings,
    build=_build,
    introduce=lambda name: f"Make an account for {name}, and get an access token as docs/matrix.md describes.",
    questions={"matrix_homeserver": "Homeserver URL", "matrix_access_token": "Access token"},
    check=_check,
    rank=3,
)
