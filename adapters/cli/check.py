"""`minutebook check`."""

from typing import Annotated

import typer

from minutebook.adapters.cli import flags


def check(
    project: Annotated[str | None, typer.Argument(help="The project to check. By default, all of them.")] = None,
    home: flags.Home = None,
    model: flags.Model = None,
) -> None:
    """Test that conversations, database, event log and Git agree."""
    import asyncio

    flags.take(home, model)
    if not asyncio.run(_check(project)):
        raise typer.Exit(1)


async def _check(name: str | None) -> bool:
    from minutebook.adapters.check.running import check_project
    from minutebook.adapters.cli.build import build_model, open_settings, repos_of
    from minutebook.adapters.cli.choosing import choose_project, open_projects

    settings = open_settings()
    model, failures = build_model(settings), 0
    with open_projects(settings) as store:
        everything = None if name else await store.read(lambda tx: tx.projects.where())
        try:
            for project in everything or [await store.read(choose_project, name)]:
                typer.echo(f"{project.slug}, r{project.revision}")
                # Row by row, since a slow model takes its time over some.
                async for finding in check_project(store, repos_of(settings), project.id, settings, model):
                    failures += not finding.passed
                    typer.echo(f"  {'ok' if finding.passed else 'FAILED':6}  {finding.check:32}  {finding.detail}")
        finally:
            if model:
                await model.close()
    typer.echo(f"{failures} failed." if failures else "Everything agrees.")
    return not failures
