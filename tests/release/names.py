"""The names that a program can import, with their arguments. Run it on a release to write that release's list."""

import ast
import importlib
import inspect
import json
import pkgutil
import sys

import minutebook


def arguments(thing):
    """Each as `name`, with `*` before it if it can only be named, and `=` after it if it may be left out."""
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return []
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    return [f"{'*' * (p.kind is p.KEYWORD_ONLY)}{p.name}{'=' * (p.default is not p.empty)}" for p in named]


def _defined(body):
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                methods = (each for each in node.body if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef))
                yield from (f"{node.name}.{each.name}" for each in methods if not each.name.startswith("_"))
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                yield from (each.id for each in getattr(target, "elts", [target]) if isinstance(each, ast.Name))


def look_up(module, name):
    thing = importlib.import_module(module)
    for part in name.split("."):
        thing = getattr(thing, part)
    return thing


def described(module, name):
    thing = look_up(module, name)
    return arguments(thing) if inspect.isclass(thing) or inspect.isroutine(thing) else []


def main():
    for found in pkgutil.walk_packages(minutebook.__path__, "minutebook."):
        if ".migrations." not in found.name and not found.name.endswith("__main__"):
            with open(importlib.import_module(found.name).__file__) as file:
                names = [name for name in _defined(ast.parse(file.read()).body) if not name.startswith("_")]
            line = [found.name, {name: " ".join(described(found.name, name)) for name in names}]
            sys.stdout.write(json.dumps(line) + "\n")


if __name__ == "__main__":
    main()
