"""`minutebook chat`."""

from minutebook.adapters.cli import flags


def chat(
    home: flags.Home = None, model: flags.Model = None, pairs: flags.Set = None, practice: flags.Practice = False
) -> None:
    """Try the bot in the terminal, as several people."""
    from minutebook.adapters.cli.build import open_settings
    from minutebook.adapters.cli.trial import open_chat

    flags.take(home, model, pairs)
    open_chat(open_settings(), practice=practice)
