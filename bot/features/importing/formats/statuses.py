"""What a status written in a team's own words says about a decision."""

import re
from collections.abc import Sequence
from enum import StrEnum

from minutebook.bot.features.importing.formats.outline import without_links, words


class Standing(StrEnum):
    ACCEPTED = "accepted"
    PENDING = "pending"
    REJECTED = "rejected"
    SUPERSEDED = "superseded"
    UNSTATED = "unstated"
    UNCLEAR = "unclear"


_PATTERNS = {
    Standing.SUPERSEDED: (
        r"\b(?:super[sc]ee?ded|deprecated|obsoleted?|replaced|retired|outdated|archived?|expired|reverted|"
        r"reversed|revoked|overridden|overturned|inactive|no longer"
        r"|ersetzt|veraltet)\b|取代|替代|[废廢][弃棄止]|作废|过时|归档"
    ),
    Standing.REJECTED: (
        r"\b(?:rejected|declined|withdrawn|abandoned|cancell?ed"
        r"|dropped|denied|discarded|won t|against|abgelehnt)\b"
        r"|拒[绝絕]|否[决決]|驳回|撤[回销]|不采纳"
    ),
    Standing.PENDING: (
        r"\b(?:propos(?:ed|als?)|pending|drafts?|wip|rfc|tbd"
        r"|tentative(?:ly)?|provisional(?:ly)?|suggest(?:ed|ions?)|"
        r"undecided|unconfirmed|unapproved|deferred|postponed"
        r"|on hold|awaiting|waiting|submitted|vorgeschlagen|"
        r"(?:in|under|for|needs?) (?:review|discussion|progress|consideration|approval)|"
        r"(?:not(?: yet)?|to be) (?:accepted|approved|agreed|decided|confirmed|final))\b"
        r"|提[议議案]|建[议議]|草[案稿]|[拟暂]定|待[定审審批确確]"
        r"|讨论中|审核中|未(?:通过|批准|确认|达成|同意|采纳)"
    ),
    Standing.ACCEPTED: (
        r"\b(?:accepted|approved|adopted|agreed|decided|active|implemented|final|done|ratified|confirmed|"
        r"completed?|akzeptiert|angenommen)\b|接受|[采採][纳納用]|通[过過]|批准|已[确確决決同]|生效"
    ),
}
# German, French, Spanish, Portuguese, Italian, Dutch and Russian; then Japanese and Korean, where words run on.
_TRANSLATED = {
    Standing.SUPERSEDED: (
        r"\b(?:abgelöst|überholt|remplacée?|remplacee? par|obsolète|d[ée]pr[ée]ci[ée]e?|caduc|caduque"
        r"|(?:reemplazad|sustituid|substitu[íi]d|obsolet|deprecad|depreciad|sostituit|deprecat|superat)[oa]"
        r"|vervangen|verouderd|заменен[оа]?|заменён|устарел[оа]?)\b|廃止|非推奨|置換|置き換え|폐기|대체"
    ),
    Standing.REJECTED: (
        r"\b(?:verworfen|zurückgezogen|(?:rejet|refus|abandonn|annul)[ée]e?"
        r"|(?:rechazad|rejeitad|recusad|descartad|cancelad|respint|rifiutat)[oa]"
        r"|afgewezen|verworpen|(?:отклон|отмен)[её]н[оа]?)\b|却下|棄却|不採用|거부|거절|기각|반려"
    ),
    Standing.PENDING: (
        r"\b(?:entwurf|vorschlag|ausstehend|zurückgestellt|in (?:prüfung|diskussion)|propos[ée]e?|proposition|brouillon"
        r"|en (?:attente|cours|discussion|revisión|espera)|propuest[oa]|borrador|pendiente|propost[oa]|rascunho"
        r"|pendente|em (?:revisão|análise)|bozza|in attesa|voorgesteld|voorstel|предложен[оа]?"
        r"|черновик|на рассмотрении)\b"
        r"|保留|下書き|検討中|レビュー中|承認(?:待|前|予定|依頼)"
        r"|제안|초안|보류|대기|검토 ?중|미승인|승인 ?(?:예정|요청|전)"
    ),
    Standing.ACCEPTED: (
        r"\b(?:beschlossen|genehmigt|entschieden|accept[ée]e?|approuv[ée]e?|(?:valid|adopt|décid)ée?"
        r"|(?:aceptad|aprobad|aceit|aprovad|accettat|approvat)[oa]|geaccepteerd|goedgekeurd|aanvaard"
        r"|принят[оа]?|утвержд[её]н[оа]?)\b|承認|採択|受理|승인|채택|수락"
    ),
}
_WORDS = {standing: re.compile(f"{pattern}|{_TRANSLATED[standing]}") for standing, pattern in _PATTERNS.items()}
# Said of the newer record. German and Chinese use one word both ways, so there a name must follow it.
REPLACES = (
    r"(?:super[sc]edes|replaces|remplace(?! par)|reemplaza|sustituye|substitui|sostituisce|vervangt|заменяет)\b"
    r"|(?:ersetzt|取代了?|替代了?)(?=[:：* ]*+(?:\[|adr|\d))"
)
_REPLACING = re.compile(rf"(?:\A[-*_>| ]*+|[;,.(，。；（] ?)(?:{REPLACES}).*", re.IGNORECASE)
# Said of the older one.
REPLACED_BY = (
    r"super[sc]ee?ded by|(?:ersetzt|abgelöst) (?:durch|von)|remplac[ée]e? par|vervangen door"
    r"|(?:reemplazad|sustituid|substitu[íi]d)[oa] por|sostituit[oa] da"
)
# What follows these is about another record, whose title may hold any word.
_RELATION = re.compile(r"\b(?:super[sc]edes|replaces|deprecates|amends|amended by|extends|relate[sd] to|see)\b")
_STRUCK = re.compile(r"~~[^~]*+~~|<(?:del|s)>[^<]*+</(?:del|s)>")
_ARROW = re.compile(r"->|→|=>")
_REPLACED = re.compile(rf"\b(?:{REPLACED_BY})\b|\A已?被.*(?:取代|替代)")
_NO_SUCCESSOR = re.compile(
    r"\b(?:by|durch|par|por|door)\W*+(?:n/?a|none|nothing|keine?|aucune?|ningun[oa]|nenhuma?|geen)?\W*+\Z",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\b(?:not|never|no|be|almost|if|once|when|unless|until|partly|partially|conditionally"
    r"|nicht|nie|wenn|falls|teilweise|vorbehalt\w*|vorläufig|non|pas|jamais|si|être|sous|parti(?:e|ellement)"
    r"|não|nunca|se|ser|par[cz]ialmente|essere|niet|mits|gedeeltelijk|не|если|частично)\b"
    r"|[不未]|ない|ません|ず|条件|一部|않|안 |불|조건|부분"
)


def standings_in(phrase: str) -> list[Standing]:
    """Each standing that some plain words name, the least like agreement first."""
    return [standing for standing, pattern in _WORDS.items() if pattern.search(phrase)]


def names_no_successor(line: str) -> bool:
    """As in a template's "Superseded by: none"."""
    return bool(_NO_SUCCESSOR.search(line))


def read_standing(lines: Sequence[str]) -> Standing:
    """What a status says. Accepted only if it plainly says so, and nothing in it says otherwise."""
    steps = [step for line in lines if "[ ]" not in line for step in _ARROW.split(_STRUCK.sub("", line))]
    named = [(standing, step) for index, step in enumerate(steps) if (standing := _read_step(step, not index))]
    found = {standing for standing, _ in named}
    if found == {Standing.PENDING, Standing.ACCEPTED}:
        # With arrows or dates it is a history. Without, it is a contradiction.
        history = any(map(_ARROW.search, lines)) or all(re.search(r"\d{4}", step) for _, step in named)
        return Standing.ACCEPTED if history and named[-1][0] is Standing.ACCEPTED else Standing.UNCLEAR
    order = (Standing.SUPERSEDED, Standing.REJECTED, Standing.PENDING, Standing.UNCLEAR, Standing.ACCEPTED)
    return next((standing for standing in order if standing in found), Standing.UNCLEAR)


def _read_step(step: str, is_first: bool) -> Standing | None:
    if _REPLACED.search(words(step)) and not names_no_successor(step):
        return Standing.SUPERSEDED
    step = _REPLACING.sub("", step)
    clause, *remarks = [
        words(part) for part in re.split(r"[.;:,(（，。—–]| - ", without_links(step)) if words(part)
    ] or [""]
    clause = _RELATION.split(clause)[0]
    if not is_first and (names_no_successor(step) or not standings_in(" ".join(clause.split()[:2]))):
        return None
    named = standings_in(clause) or standings_in(_RELATION.split(words(step))[0])
    if named != [Standing.ACCEPTED]:
        return named[0] if named else None
    # "Accepted, pending review" and "Accepted (now deprecated)" are for a person to judge.
    openings = " ".join(" ".join(_RELATION.split(remark)[0].split()[:2]) for remark in remarks)
    doubted = _DOUBT.search(clause) or "?" in step or set(standings_in(openings)) - {Standing.ACCEPTED}
    return Standing.UNCLEAR if doubted else Standing.ACCEPTED
