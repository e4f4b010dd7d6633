"""A chat teammate that keeps a team's decisions straight."""

from minutebook import _old_paths

_old_paths.install()
