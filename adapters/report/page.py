from minutebook.bot.features.report.wording.page import write_report

__all__ = ["write_report"]
