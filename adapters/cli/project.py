"""`minutebook project`: what only the operator may do to a project."""

from typing import Annotated

import typer

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="List projects and set their repositories.")


@app.command()
def repo(
    project: Annotated[str, typer.Argument(help="Its name, which is its folder under .minutebook/.")],
    url: Annotated[str, typer.Argument(help="A Git URL or a local path.")],
    branch: Annotated[
        str, typer.Option(help="The branch to push to. By default, the repository's default branch.")
    ] = "",
    adopt: Annotated[
        bool, typer.Option("--adopt", help="Take the repository's pack even if its history or channels differ.")
    ] = False,
) -> None:
    """Set the repository to push to, and recover what it holds."""
    import asyncio

    from minutebook.adapters.cli.build import open_settings, open_store, repos_of
    from minutebook.adapters.cli.project_work import connect

    settings = open_settings()
    with open_store(settings) as store:
        typer.echo(asyncio.run(connect(store, settings, repos_of(settings), project, url, branch, adopt)))


@app.command()
def give(
    project: Annotated[str, typer.Argument(help="The recovered project.")],
    channel: Annotated[str, typer.Argument(help="The name of a channel that the bot is in.")],
) -> None:
    """Confirm that a recovered pack belongs to a channel."""
    from minutebook.adapters.cli import project_work
    from minutebook.adapters.cli.build import open_settings
    from minutebook.adapters.cli.choosing import open_projects

    with open_projects(open_settings()) as store:
        typer.echo(store.write_now(project_work.give, project, channel))


@app.command()
def reset_policy(project: Annotated[str, typer.Argument(help="The project that is locked out.")]) -> None:
    """Restore the default policy of a locked-out team."""
    from minutebook.adapters.cli.build import open_settings
    from minutebook.adapters.cli.choosing import open_projects
    from minutebook.adapters.cli.project_work import reset

    with open_projects(open_settings()) as store:
        typer.echo(store.write_now(reset, project))


@app.command("list")
def list_projects() -> None:
    """Show each project, its revision and its repository."""
    from minutebook.adapters.cli.build import open_settings, open_store
    from minutebook.adapters.cli.choosing import NO_PROJECT
    from minutebook.adapters.cli.project_work import described

    with open_store(open_settings()) as store:
        lines = store.read_now(lambda tx: [described(tx, project.id) for project in tx.projects.where()])
    typer.echo("\n".join(lines) or NO_PROJECT)
