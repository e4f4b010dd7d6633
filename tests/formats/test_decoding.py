import gzip
import random

import pytest

from minutebook.bot.formats.decoding import NotText, decode

CHINESE = "# 决定\n我们每周二发布新版本，数据库使用 PostgreSQL。\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("text", [CHINESE, "We deploy on Tuesdays.\nAlways.\n"])
def test_a_file_reads_the_same_however_it_was_saved(text, encoding, line_end):
    assert decode(text.replace("\n", line_end).encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("NAME=Zoë", "cp1252"),
        ("Grüße aus Köln – “die Größe” kostet 5 €.", "cp1252"),
        ("Nous déployons le mardi, après la réunion d’équipe.", "cp1252"),
        ("¿Cuándo? Mañana será la reunión.", "cp1252"),
        ("Wdrażamy we wtorki, błędy zgłaszamy każdego dnia.", "cp1250"),
        ("Příští týden nasadíme novou verzi, až přijde odpověď.", "cp1250"),
        ("Мы выпускаем новую версию по вторникам после обеда.", "cp1251"),
        ("私たちは毎週火曜日に新しいバージョンをリリースします。", "cp932"),
        ("우리는 매주 화요일에 새 버전을 배포합니다.", "cp949"),
        ("NAME=小明", "gbk"),
        pytest.param(
            "plain line\n" * 5000 + "我们每周二发布新版本。",
            "gbk",
            marks=pytest.mark.xfail(strict=True, reason="chardet misses one line of GBK after pages of ASCII"),
        ),
        ("plain line\n" * 20_000 + "我们每周二发布新版本。", "utf-8"),
        ("Salı günleri yeni sürümü yayınlıyoruz, değişiklikler çarşamba başlıyor.", "cp1254"),
        ("Мы выпускаем новую версию по вторникам после обеда.", "koi8-r"),
        ("私たちは毎週火曜日に新しいバージョンをリリースします。", "euc-jp"),
        ("เราปล่อยเวอร์ชันใหม่ทุกวันอังคารหลังอาหารกลางวัน", "cp874"),
    ],
    ids=lambda value: value[:12],
)
def test_windows_code_pages_are_recognised(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_cut_last_character_leaves_the_rest_readable():
    assert decode("我们每周二发布".encode()[:-1]) == "我们每周二发\ufffd"


def test_a_coloured_log_is_text():
    assert decode(b"\x1b[32mPASS\x1b[0m login\n") == "PASS login\n"


def test_an_empty_file_is_empty_text():
    assert decode(b"") == ""


@pytest.mark.parametrize(
    "data",
    [
        b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01",
        b"%PDF-1.7\n1 0 obj",
        b"SQLite format 3\x00\x10\x00\x01\x01\x00@  \x00\x00\x00\x02",
        pytest.param(
            gzip.compress(CHINESE.encode(), mtime=0),
            marks=pytest.mark.xfail(strict=True, reason="chardet takes so small an archive for UTF-16"),
        ),
        random.Random(1).randbytes(4000),
        random.Random(2).randbytes(4000).replace(b"\x00", b"a"),
    ],
    ids=["png", "pdf", "sqlite", "gzip", "noise", "noise without zeros"],
)
def test_binary_data_is_refused(data):
    with pytest.raises(NotText):
        decode(data)
