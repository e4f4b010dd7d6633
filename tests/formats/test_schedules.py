import pytest

from minutebook.bot.formats.schedules import Schedule, describe, read_schedule, read_zone


@pytest.mark.parametrize(
    ("text", "cron", "zone", "words"),
    [
        ("weekdays 9:00 Europe/Berlin", "0 9 * * 1-5", "Europe/Berlin", "weekdays at 09:00"),
        ("every monday at 9am", "0 9 * * 1", "", "Mondays at 09:00"),
        ("daily 17:30", "30 17 * * *", "", "every day at 17:30"),
        ("mon, thu 8:15 utc", "15 8 * * 1,4", "UTC", "Mondays and Thursdays at 08:15"),
        (
            "12am Fri-Sun (New York time)",
            "0 0 * * 0,5,6",
            "America/New_York",
            "Fridays, Saturdays and Sundays at 00:00",
        ),
        ("weekends at noon and 5 p.m. UTC+2", "0 12,17 * * 0,6", "Etc/GMT-2", "weekends at 12:00 and 17:00"),
        ("工作日 ９：００ 北京", "0 9 * * 1-5", "Asia/Shanghai", "weekdays at 09:00"),
        ("9:00 America/Port-au-Prince", "0 9 * * *", "America/Port-au-Prince", "every day at 09:00"),
        ("每天晚上八点", "0 20 * * *", "", "every day at 20:00"),
        ("每週一到週五早上9點半 北京時間", "30 9 * * 1-5", "Asia/Shanghai", "weekdays at 09:30"),
        ("每周一、三下午两点", "0 14 * * 1,3", "", "Mondays and Wednesdays at 14:00"),
        ("每周五十点", "0 10 * * 5", "", "Fridays at 10:00"),
        ("每个周末中午十二点", "0 12 * * 0,6", "", "weekends at 12:00"),
        ("every morning at 8", "0 8 * * *", "", "every day at 08:00"),
        ("every friday afternoon at 4", "0 16 * * 5", "", "Fridays at 16:00"),
        ("hourly", "0 * * * *", "", "every day, hourly at :00"),
        ("`0 9 * * MON-FRI` tokyo", "0 9 * * MON-FRI", "Asia/Tokyo", "weekdays at 09:00"),
        ("0 9 * 1,7 7", "0 9 * 1,7 7", "", "Sundays in January and July at 09:00"),
        ("0 9 1 * *", "0 9 1 * *", "", "at 09:00 on the first day of every month"),
    ],
)
def test_reads_a_schedule_and_says_it_back(text, cron, zone, words):
    assert read_schedule(text) == Schedule(cron, zone)
    assert describe(cron) == words


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "time of day"),
        ("weekdays", "time of day"),
        ("daily 25:00", "25:00 is not a time"),
        ("13pm", "not a time"),
        ("weekly 9:00", "no day of the week"),
        ("every other monday 9:00", "only list days"),
        ("every 2 days at 9", "only list days"),
        ("daily except sunday 9:00", "only list days"),
        ("每周九点", "no day of the week"),
        ("每个月九点", "only list days"),
        ("every 5 minutes", "hourly"),
        ("*/5 * * * *", "hourly"),
        ("0 9 30 2 *", "never fire"),
        ("0 9 * *", "five cron fields"),
        ("0 0 9 * * 1", "five fields"),
        ("9:00 and 17:30", "share their minutes"),
        ("daily 9:00 Europe/Berln", "did you mean Europe/Berlin"),
        ("mondy 9:00", "mondy"),
        ("mondays and fridys 9:00", "did you mean friday"),
        ("wekdays 9:00", "did you mean weekdays"),
    ],
)
def test_a_bad_schedule_gets_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_schedule(text)


@pytest.mark.parametrize(
    ("text", "zone"),
    [
        ("EUROPE/berlin", "Europe/Berlin"),
        ("São Paulo", "America/Sao_Paulo"),
        ("singapore", "Asia/Singapore"),
        ("EST", "America/New_York"),
        ("gmt-5", "Etc/GMT+5"),
    ],
)
def test_reads_a_zone(text, zone):
    assert read_zone(text) == zone


@pytest.mark.parametrize("text", ["", "Mars/Olympus", "../UTC", "localtime", "IST", "Europe"])
def test_refuses_an_unknown_zone(text):
    with pytest.raises(ValueError, match="not a time zone"):
        read_zone(text)
