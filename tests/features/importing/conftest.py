from tests.cli.conftest import home, minutebook

__all__ = ["home", "minutebook"]
