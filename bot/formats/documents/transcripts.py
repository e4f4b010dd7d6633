"""WebVTT and SRT, as one passage for each speaker's turn."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass

from minutebook.bot.formats.documents import causes
from minutebook.bot.formats.documents.lines import join
from minutebook.bot.formats.documents.passages import Passage, Unreadable

# Zoom writes the speaker into the text.
_SPEAKER = re.compile(r"(?P<name>[^\s:：.!?][^:：!?\n]{0,59})(?::\s|：)")
_STYLE = re.compile(r"</?(?:[biu]|font)(?: [^<>]*+)?>|\{\\[^{}]*+\}")
# A line of blanks between cues. Inside a cue, where YouTube puts one, it ends nothing.
_BLANKS_BETWEEN = re.compile(r"^[ \t]++$(?=\n(?:NOTE\b|(?:.*+\n)??[ \t]*+[\d:.]++ *+-->))", re.MULTILINE)
_SENTENCE_ENDS = tuple(".!?。！？")
# A turn ends at a pause, and a long one is cut, so that its time stays close to its words.
_PAUSE_SECONDS = 5
_LONG_TURN = 500
# How many "mm-hmm"s may come between the halves of a sentence, and how long one is.
_ASIDES, _ASIDE_CHARACTERS = 3, 20


@dataclass(slots=True)
class _Cue:
    start: int
    end: int
    speaker: str
    text: str


def read_webvtt(text: str) -> list[Passage]:
    import webvtt

    try:
        captions = webvtt.from_string(_BLANKS_BETWEEN.sub("", text.lstrip())).captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError):
        raise Unreadable(causes.DAMAGED) from None
    if not captions and "-->" in text:
        raise Unreadable(causes.DAMAGED)
    return _turns(
        [
            _Cue(each.start_in_seconds, each.end_in_seconds, html.unescape(each.voice or ""), html.unescape(each.text))
            for each in captions
        ]
    )


def read_srt(text: str) -> list[Passage]:
    import srt

    # The library's time goes as the square of a run of blanks or digits.
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(" ".join(line.split()) for line in text.split("\n")))
    if re.search(r"[\d.]{100}", text):
        raise Unreadable(causes.DAMAGED)
    try:
        cues = [
            _Cue(int(each.start.total_seconds()), int(each.end.total_seconds()), "", _STYLE.sub("", each.content))
            for each in srt.parse(text)
        ]
    except (srt.SRTParseError, ValueError, OverflowError):
        raise Unreadable(causes.DAMAGED) from None
    return _turns(cues)


def _name_speakers(cues: list[_Cue]) -> None:
    """Where few cues begin with a name and a colon, those that do are only sentences with a colon in them."""
    named = [(cue, found) for cue in cues if not cue.speaker and (found := _SPEAKER.match(cue.text))]
    if len(named) * 2 >= len(cues):
        for cue, found in named:
            cue.speaker, cue.text = found["name"].strip(), cue.text[found.end() :]


def _turns(cues: list[_Cue]) -> list[Passage]:
    _name_speakers(cues)
    turns: list[_Cue] = []
    for cue in cues:
        cue.text = join(cue.text.split("\n"))
        if turn := _continued(reversed(turns[-_ASIDES - 1 :]), cue):
            turn.text, turn.end = join([turn.text, cue.text]), max(turn.end, cue.end)
        elif cue.text:
            turns.append(cue)
    return [Passage(turn.text, turn.speaker, _clock(turn.start)) for turn in turns]


def _continued(latest: Iterable[_Cue], cue: _Cue) -> _Cue | None:
    for between, turn in enumerate(latest):
        if turn.speaker == cue.speaker:
            finished = turn.text.endswith(_SENTENCE_ENDS)
            # What follows a finished sentence may answer the aside, so it stays after it.
            if cue.start - turn.end > _PAUSE_SECONDS or (finished and between):
                return None
            return turn if len(turn.text) < _LONG_TURN * (1 if finished else 2) else None
        if len(turn.text) > _ASIDE_CHARACTERS:
            break
    return None


def _clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
