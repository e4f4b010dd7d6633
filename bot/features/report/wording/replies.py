"""What is said in chat about a report."""

from minutebook.bot.reply import Reply
from minutebook.bot.wording.text import paragraphs, plain, typed
from minutebook.storage.records.projects import Project

# Only the model is told this.
COMING = Reply("The report follows here in a moment, as an HTML file.")
LEFT = Reply("This conversation has moved to another project since you asked for the report. Please ask again.")
NO_FILES = "I cannot send files on this platform."
FAILED = "Sending the file failed. Please try again later."


def attached(project: Project, asker: str) -> Reply:
    whose = f" that {plain(asker)} asked for" if asker else ""
    return Reply(
        f"This is the report on **{plain(project.title)}**{whose}. Download it and open it in a browser. "
        "Take care if you send it on: it includes waiting proposals and earlier wordings."
    )


def not_attached(project: Project, cause: str) -> Reply:
    return Reply(
        paragraphs(
            f"I could not attach the report. {plain(cause)}",
            f"Whoever runs me can write it with `minutebook report {project.slug}`. "
            f"To read the pack here, type {typed('pack')}.",
        )
    )
