from minutebook.bot.features.report.wording.changes import day, details, names, rules, show_changes

__all__ = ["day", "details", "names", "rules", "show_changes"]
