"""Decision records in other languages, with comments, or named by date."""

import pytest

from minutebook.bot.features.importing.formats.decision_records import (
    looks_like_record,
    read_record,
    with_supersessions,
)
from minutebook.bot.features.importing.formats.statuses import Standing

STATUSES = {
    Standing.ACCEPTED: "ACCEPTÉ|Acceptee|Validée|Aceptada|Aprovado|Accettato|Geaccepteerd|Beschlossen|Принято|承認済み"
    "|승인됨|Accepté, remplace ADR-1|Akzeptiert\n\nErsetzt [ADR 1](0001-a.md)|已接受\n\n取代 ADR-1",
    Standing.PENDING: "on hold|Brouillon|En attente|Propuesta|Rascunho|Bozza|Voorgesteld|Entwurf|Предложено|承認待ち"
    "|승인 대기|미승인",
    Standing.REJECTED: "REJETÉ|Rechazado|Rejeitada|Respinto|Afgewezen|Verworfen|Отклонено|却下|기각",
    Standing.SUPERSEDED: "Remplacé par ADR-2|Accepté\n\nRemplacée par [2](0002-b.md)|Reemplazado por ADR-2|Obsolète"
    "|Ersetzt durch ADR-2|Ersetzt|Vervangen door 2|Заменено|廃止|폐기됨|已被 ADR-2 取代",
    Standing.UNCLEAR: "Non accepté|Pas encore validé|Nicht akzeptiert|No aceptado|Não aprovado|Niet geaccepteerd"
    "|Не принято|Accepté sous réserve|Teilweise angenommen|承認されていない|승인되지 않음|BROUILLON / ACCEPTÉ / REJETÉ",
}


@pytest.mark.parametrize(("status", "meant"), [(s, meant) for meant, each in STATUSES.items() for s in each.split("|")])
def test_a_status_in_another_language(status, meant):
    assert read_record("0003-c.md", f"# Cache\n\n## État\n\n{status}\n\n## Décision\n\nRedis.").standing is meant


@pytest.mark.parametrize(
    "names",
    [
        "État|Contexte|Décision prise|Conséquences",
        "Status|Kontext und Problemstellung|Entscheidung|Konsequenzen",
        "Estado|Contexto|Decisão|Consequências",
        "Stato|Contesto|Decisione|Conseguenze",
        "Status|Achtergrond|Besluit|Gevolgen",
        "Статус|Контекст|Решение|Последствия",
        "ステータス|コンテキスト|決定事項|結果",
        "상태|배경|결정|결과",
    ],
)
@pytest.mark.parametrize("mark", ["## ", ""])
def test_sections_in_another_language(names, mark):
    parts = zip(names.split("|"), ["Accepted", "Slow.", "Redis.", "Fast."], strict=True)
    text = "# Cache\n\n" + "".join(f"{mark}{name}\n\n{body}\n\n" for name, body in parts)
    record = read_record("cache.md", text)
    assert (record.standing, record.decision) == (Standing.ACCEPTED, ("Redis.",))
    assert looks_like_record(text) or not mark


@pytest.mark.parametrize(
    ("file", "top"),
    [
        ("1-a.md", "# Cache\n\n* Statut : ACCEPTÉ <!-- [BROUILLON|ACCEPTÉ|REJETÉ] -->"),
        ("1-a.md", "# Cache <!-- short title -->\n\nStatus: <!-- proposed? --> accepted <!-- or\nrejected -->"),
        ("1-a.md", "# Cache\n\n## Status <!-- required -->\n\n<!-- a --> <!-- rejected -->\nAccepted"),
        ("1-a.md", "# Cache\n\n## Status\n\n[//]: # (proposed or rejected)\n[comment]: <> (draft)\nAccepted"),
        ("1-a.md", "---\n# status: rejected\nstatus: accepted # or draft\n# supersedes: 2\n---\n# Cache"),
        ("1-a.mdx", "# Cache\n\nStatus: accepted {/* draft | rejected */}"),
        ("1-a.adoc", "= Cache\n\n== Status\n\n// Rejected\n////\nDraft\n////\nAccepted"),
        ("1-a.rst", "Cache\n=====\n\nStatus\n------\n\n.. Rejected, or\n   draft\n\nAccepted"),
    ],
)
def test_a_comment_is_never_content(file, top):
    record = read_record(file, f"{top}\n\n## Decision\n\nRedis <!-- not Kafka --> with `<!-- this -->`.")
    assert (record.title, record.standing) == ("Cache", Standing.ACCEPTED)
    assert (record.decision, record.supersedes) == (("Redis with `<!-- this -->`.",), frozenset())


def standings(claim, *names):
    texts = dict.fromkeys(names, "") | {"20240901-kafka.md": claim}
    records = [read_record(name, f"# A\n\n## Status\n\nAccepted\n\n{said}") for name, said in texts.items()]
    return " ".join(record.standing for record in with_supersessions(records))


@pytest.mark.parametrize("day", ["20240506", "2024-05-06", "0005"])
@pytest.mark.parametrize(
    "claim",
    [
        "Supersedes [the queue](./{}-queue.md)",
        "Supersedes [{0}-queue]({0}-queue.md#decision)",
        "Supersedes: {}-queue",
        "Remplace [la file]({}-queue.md)",
        "取代 [队列]({}-queue.md)",
    ],
)
def test_of_two_records_with_one_date_or_number_only_the_named_one_is_superseded(day, claim):
    assert standings(claim.format(day), f"{day}-cache.md", f"{day}-queue.md") == "accepted superseded accepted"


@pytest.mark.parametrize(
    ("claim", "names", "meant"),
    [
        ("Supersedes 20240506", ["20240506-cache.md", "20240506-queue.md"], "unclear unclear"),
        ("Supersedes 2024-05-06", ["2024-05-06-queue.md", "2024-plan.md"], "superseded accepted"),
        ("Supersedes [it](20240506-deleted.md)", ["20240506-cache.md"], "accepted"),
        ("Supersedes [it](0005-renamed.md)", ["0005-queue.md"], "superseded"),
        ("Supersedes [it](old/0005-queue.md)", ["0005-cache.md", "old/0005-queue.md"], "accepted superseded"),
        ("Supersedes [it](20240506-see-by-part.md)", ["20240506-see-by-part.md"], "superseded"),
        ("Remplacé par [it](0005-queue.md)", ["0005-queue.md"], "accepted"),
        ("Ersetzt durch [it](0005-queue.md)", ["0005-queue.md"], "accepted"),
        ("Remplace en partie [it](0005-queue.md)", ["0005-queue.md"], "accepted"),
    ],
)
def test_what_a_claim_to_supersede_points_at(claim, names, meant):
    assert standings(claim, *names).rpartition(" ")[0] == meant
