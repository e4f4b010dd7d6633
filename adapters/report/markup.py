from minutebook.bot.features.report.wording.markup import Html, html, tag

__all__ = ["Html", "html", "tag"]
