from minutebook.adapters.reading_turns import ReadingTurns
from minutebook.bot.ports.platform import Need


class Line:
    def __init__(self):
        self.now = 1000.0
        self.turns = ReadingTurns(lambda: self.now, 5, 60)
        self.turns.line_up("abcdefghij")

    def waits(self, channels, need=Need.NONE):
        return [self.turns.wait_seconds(channel, need) for channel in channels]


def test_quiet_channels_keep_their_order_whoever_asks_first():
    assert Line().waits("hgfedcba") == [84, 72, 60, 0, 0, 0, 0, 0]


def test_talk_goes_ahead_while_there_is_room_and_a_question_always():
    line = Line()
    line.waits("abcde")
    assert line.waits("fgh", Need.TALK) == [0, 0, 84]
    assert line.waits("hij", Need.ANSWER) == [0, 0, 0]


def test_a_quiet_channel_gives_up_its_turn_when_others_have_used_the_limit():
    line = Line()
    line.now += 60
    line.waits("stuvwxyz", Need.ANSWER)
    [wait] = line.waits("f")
    assert wait >= 60
    line.now += wait
    assert line.waits("f") == [0]


def test_a_clock_put_back_delays_no_turn():
    line = Line()
    line.now -= 3600
    assert line.waits("j") == [0]
