"""`minutebook doctor`."""

import typer

from minutebook.adapters.cli import flags


def doctor(home: flags.Home = None, model: flags.Model = None, pairs: flags.Set = None) -> None:
    """Find what is wrong with the set-up, and say how to mend it.

    It tries the tokens, models, database, Git and the right to push, reports what the bot has failed at, and exits 1
    if anything fails. It is safe beside a running bot.
    """
    import asyncio

    from minutebook.adapters.cli.build import open_settings
    from minutebook.adapters.cli.diagnosis import diagnose

    flags.take(home, model, pairs)
    if not asyncio.run(diagnose(open_settings())):
        raise typer.Exit(1)
