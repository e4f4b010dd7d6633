"""Matrix's settings, and how it is set up and built."""

from pathlib import Path

from pydantic import Field

from minutebook.adapters.cli.fields import Secret, Url
from minutebook.adapters.cli.platforms import Declaration, PlatformSettings
from minutebook.bot.ports.platform import Platform, PlatformError


class MatrixSettings(PlatformSettings):
    matrix_homeserver: Url = Field(default="", description="The Matrix homeserver's URL.")
    matrix_access_token: Secret = Field(default="", description="The Matrix account's token.")
    matrix_recovery_key: Secret = Field(
        default="",
        description="The Matrix account's recovery key. Needed to cross-sign the bot's device only if another "
        "client made the account's cross-signing keys.",
    )


def _build(settings: MatrixSettings, folder: Path) -> Platform:
    from minutebook.adapters.matrix.platform import MatrixPlatform

    return MatrixPlatform(
        settings.matrix_homeserver, settings.matrix_access_token, folder, recovery_key=settings.matrix_recovery_key
    )


async def _check(settings: MatrixSettings) -> list[str]:
    from minutebook.adapters.matrix.platform import check, check_signing

    account = (settings.matrix_homeserver, settings.matrix_access_token)
    # `init` and `doctor` pass the whole settings, of which these are a part.
    folder = getattr(settings, "home", Path()) / PLATFORM.folder
    try:
        print(f"Signed in as {await check(*account)}.")
        problem, has_run = await check_signing(*account, folder, settings.matrix_recovery_key)
    except PlatformError as error:
        return [str(error)]
    if problem and has_run:
        return [problem]
    if problem:
        # The token is good, and `init` saves nothing that fails.
        print(problem)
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
