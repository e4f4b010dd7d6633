"""Fuzz the project's own parsers: `python -m benchmarks.fuzz [--seconds 60] [--seed 1] [PARSER ...]`.

Each gets sound samples that are mutated, and samples with a short piece repeated until they are long. A finding is
an error that the parser does not declare, a run that does not end, or CPU time that grows faster than the input.
The most suspect long inputs are then tried at the parser's limit. It exits 1 on any finding. It needs Linux or macOS.
"""

import argparse
import gc
import logging
import math
import random
import re
import resource
import signal
import sys
import time
import traceback
import warnings
from dataclasses import dataclass, replace

from benchmarks.fuzz_parsers import MESSAGE, Parser, parsers
from minutebook.adapters.slack import blocks, layout

_MEMORY_BYTES = 1_500_000_000
_HANG_SECONDS = 10
# Below this a timing is mostly noise.
_MEASURABLE_SECONDS = 0.02
# CPU time goes as size to this power: 1 is linear, 2 quadratic.
_WORST_GROWTH = 1.6
_SCREENING_SIZE = 6000
_PIECES = (
    *" \t\n\r*_`~#>|-=[](){}<\\&@:：,，.;/\"'!?0aA中é\u0301\u200d\u00a0\u2028\u3000\x00²٣İ😀",
    *(
        "\n\n",
        " \n",
        "\n ",
        "- ",
        "\n- ",
        "\n  - ",
        "1. ",
        "> ",
        "```",
        "\n```\n",
        "<!--",
        "[a](",
        "![",
        "**",
        "a ",
        "a-",
    ),
    *("\n# ", "\n## ", "|a", "\n|a|b|", "\n---\n", "&#", "@a ", "D1 ", "9" * 20, "0000-00-00", "9999-12-31", "../"),
)


@dataclass(frozen=True)
class Shape:
    """An input of any size."""

    before: str
    piece: str
    after: str

    def at(self, size):
        return self.before + self.piece * ((size - len(self.before + self.after)) // len(self.piece)) + self.after


class Hang(BaseException):
    pass


def cost(parser, text):
    """CPU seconds."""
    started = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, _HANG_SECONDS)
    try:
        parser.read(text)
    except parser.refusals:
        pass
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - started


def excess(parser, shape):
    """The time beyond what linear growth would explain. Ranking by time alone would find only the many-lined."""
    return cost(parser, shape.at(_SCREENING_SIZE)) - 8 * cost(parser, shape.at(_SCREENING_SIZE // 8))


def growth(parser, shape, size):
    """The power of the size that time goes as, from a quarter of `size`. None if it is too quick to tell."""
    large = cost(parser, shape.at(size))
    if large < _MEASURABLE_SECONDS:
        return None
    small = cost(parser, shape.at(size // 4))
    if large > small * 4**_WORST_GROWTH:
        # A busy machine only ever adds time.
        large = min(large, cost(parser, shape.at(size)))
    return math.log(large / max(small, 1e-6), 4)


def _piece(sample, chance):
    start = chance.randrange(len(sample))
    if chance.random() < 0.3:
        return sample[start : start + chance.choice((2, 5, 12, 40))]
    return "".join(chance.choices(_PIECES, k=chance.choice((1, 1, 2))))


def mutant(sample, chance):
    text = sample
    for _ in range(chance.randint(1, 5)):
        at = chance.randint(0, len(text))
        text = text[:at] + _piece(sample, chance) * chance.choice((0, 1, 1, 3)) + text[at + chance.choice((0, 1, 8)) :]
    return text


def shape_of(sample, chance):
    at = chance.choice([found.start() for found in re.finditer(r"\b|$|\n", sample)])
    # Runs of blanks are where patterns most often overlap.
    piece = chance.choice(" \n") if chance.random() < 0.25 else _piece(sample, chance)
    return Shape(sample[:at], piece, chance.choice(("", "\x01", "x\ny")) + chance.choice((sample[at:], "")))


@dataclass
class Trial:
    parser: Parser
    inputs: int = 0
    growth: float = 0

    def __post_init__(self):
        # One for each place that fails.
        self.findings = {}

    def run(self, seconds, chance):
        parser, costs = self.parser, {}
        # A parser's first call loads libraries and compiles patterns.
        for sample in parser.samples:
            self._try(sample, cost, parser, sample)
        end = time.process_time() + seconds
        while time.process_time() < end:
            sample = chance.choice(parser.samples)
            for text in (mutant(sample, chance) for _ in range(3)):
                self._try(text, cost, parser, text)
            shape = shape_of(sample, chance)
            costs[shape] = self._try(shape, excess, parser, shape) or 0
        # One of each piece, so that a single slow spot does not hide the next.
        costliest = {}
        for shape in sorted(costs, key=costs.get, reverse=True):
            costliest.setdefault(shape.piece, shape)
        linear = []
        for shape in list(costliest.values())[:5]:
            linear += [shape] if self._is_linear(shape, MESSAGE) else []
            if time.process_time() > end + 2 * seconds:
                break
        if linear and parser.limit > MESSAGE:
            self._is_linear(linear[0], parser.limit)

    def _is_linear(self, shape, size):
        known = len(self.findings)
        power = self._try(shape, growth, self.parser, shape, size) or 0
        self.growth = max(self.growth, power)
        if power > _WORST_GROWTH:
            self.findings[f"time goes as size^{power:.1f} with {shape.piece!r}"] = shape
        return len(self.findings) == known

    def _try(self, case, measure, *arguments):
        self.inputs += 1
        try:
            return measure(*arguments)
        except (Exception, Hang) as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = next(
                (each for each in reversed(frames) if re.search("/(bot|adapters|storage)/", each.filename)), frames[-1]
            )
            self.findings.setdefault(f"{type(error).__name__} at {last.filename.split('/')[-1]}:{last.lineno}", case)
            return None


def _hang(*_):
    raise Hang


def main():
    known = parsers()
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("names", nargs="*", metavar="PARSER", help=", ".join(known))
    flags.add_argument("--seconds", type=float, default=60, help="CPU time for searching, shared by the parsers")
    flags.add_argument("--seed", type=int, default=1)
    given = flags.parse_args()
    if unknown := set(given.names) - set(known):
        flags.error(f"no parser is named {', '.join(unknown)}")
    names, failed = given.names or list(known), False
    signal.signal(signal.SIGVTALRM, _hang)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    # Python remarks on odd patterns that a path is turned into.
    warnings.simplefilter("ignore", FutureWarning)
    # Only a long input sets off a full collection, and passing over every loaded library would look like growth.
    gc.freeze()
    # A repeated piece gives equal parts, which Slack's cache would render once.
    blocks.render = layout.render = layout.render.__wrapped__
    print(f"{'parser':16} {'inputs':>7} {'limit':>8}  worst growth")
    for name in names:
        trial = Trial(known[name])
        trial.run(given.seconds / len(names), random.Random(f"{given.seed}:{name}"))
        worst = f"{trial.growth:.2f}" if trial.growth else "too quick to time"
        print(f"{name:16} {trial.inputs:7} {trial.parser.limit:8}  {worst}", flush=True)
        for finding, case in trial.findings.items():
            shown = replace(case, before=case.before[-60:], after=case.after[:30]) if isinstance(case, Shape) else case
            print(f"    {finding}: {shown!r}", flush=True)
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
