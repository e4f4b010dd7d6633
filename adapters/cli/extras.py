def needs_extra(subject: str, extra: str) -> str:
    """By path: the name on PyPI is not ours, so installing by name would fetch a stranger's package."""
    return (
        f'{subject} needs the `{extra}` extra. In minutebook\'s clone, run `pipx install --force ".[{extra}]"` '
        f'with any other extras that you use, or for `make run`, `.venv/bin/pip install -e ".[{extra}]"`.'
    )
