"""The words by which a reader tells advice from a story, and a claim from a title.

English is known best. Where a language is not, a statement keeps both its title and its text.
"""

import re

from hardwon.deriver.model.wording.words import bare_words


def plain_words(text: str) -> str:
    return " ".join(bare_words(text))


def _labels(text: str) -> tuple[str, ...]:
    return tuple(plain_words(label) for label in text.split(","))


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})".replace("_", " ")


# The labels of a lesson's parts. Within each role, an earlier label wins.
RULE = _labels(
    "rule, lesson, lesson learned, takeaway, key takeaway, do instead, what to do instead, instead,"
    "new rule, rule to follow, rule going forward, prevention rule,"
    "correct approach, correct, correction, advice, regel, lektion, lehre, merke, stattdessen,"
    "règle, leçon, regla, lección, regra, lição, regola, lezione, zasada, правило, урок, вывод,"
    "规则, 規則, 教训, 教訓, 正确做法, ルール, 규칙, 교훈"
)
ACTION = _labels(
    "action, suggested action, next time, what to do, recommendation, guidance, decision, aktion,"
    "going forward, from now on, answer, a,"
    "maßnahme, acción, ação, azione, действие, 建议, 行动, 対応, 조치"
)
FIX = _labels(
    "fix, the fix, suggested fix, how to fix, to fix, solution, solutions, possible solutions,"
    "workaround, workarounds, remedy, resolution, steps, prevention, how to avoid,"
    "lösung, lösungen, abhilfe,"
    "correctif, solución, soluciones, solução, soluções, soluzione, oplossing, rozwiązanie,"
    "решение, 解决, 解决方案, 解决方法, 修复, 対策, 解決, 解決策, 해결, 해결책"
)
SUMMARY = _labels("summary, zusammenfassung, résumé, resumen, resumo, 摘要, 总结, 概要, 요약")
FINDING = _labels(
    "learning, learned, what i learned, what we learned, insight, erkenntnis, aprendizaje,"
    "aprendizado, 经验, 学び"
)
PROBLEM = _labels(
    "problem, the problem, symptom, symptoms, mistake, error, issue, gotcha, vulnerability,"
    "what happened, what went wrong, wrong, question, q, fehler, problème, erreur, symptôme,"
    "problema, síntoma, erro, errore, проблема, ошибка, 问题, 問題, 错误, 现象, 症状, 문제, 증상"
)
_BACKGROUND = _labels(
    "context, details, cause, root cause, why, how to apply, metadata, evidence, kontext, ursache,"
    "pattern, trigger, situation, impact, why it matters,"
    "contexte, contexto, causa, contesto, контекст, причина, 背景, 原因, 상황, 원인"
)
ADVICE = (*RULE, *ACTION, *FIX)
PARTS = frozenset((*ADVICE, *SUMMARY, *FINDING, *PROBLEM, *_BACKGROUND))

_BINDING = re.compile(
    r"\b"
    + _any_of(
        "never always must should avoid prefer beware careful do_not don_t make_sure instead"
        " nie niemals immer muss müssen jamais toujours doit faut nunca siempre sempre debe deve"
        " никогда всегда нельзя нужно"
    )
    + r"\b|必须|不要|务必|禁止|应该|必ず|べき|반드시"
)
_ARTICLE = _any_of("the a an every each all any your its both it them")
_NO_VERB = _any_of(
    r"\w+ing \w+ed \w+[^s]s in on at to of for from with without by about after before if when"
    " while and or but so then not once since because until as over under inside what why how"
    " where that it we i all both only now also"
)
_SURE_VERB = _any_of(
    "use(?!_cases?) keep ensure add remove put pass wrap verify leave give make treat disable"
    " enable restart delete pin quote remember"
)
_COMMAND = re.compile(rf"(?:{_SURE_VERB} \w|(?!{_NO_VERB} )[a-z]+ {_ARTICLE} )")
_COMMAND_ON_CODE = re.compile(r"(?i)(?:run|set|call|check|install|import|read|start) `")
_VERB = re.compile(
    r"\b"
    + _any_of(
        "is are was were has have does did can cannot will not t needs requires returns fails"
        " fail failed breaks gets hangs crashes ignores causes times_out"
        r" \w{3,}s_(?:a|an|the|no|only|every) ist sind wird nicht kein\w* hat est sont pas está"
        " son não не"
    )
    + r"\b|^(?:the|an?) (?:\w+ ){1,3}\w+[^s\W]s (?!of|and|for|in)\w"
    + "|不能|不会|导致|无法|需要|ない|する$"
)
_KEEPS_LESSONS = re.compile(
    r"\b"
    + _any_of(
        "lessons learn(?:ed|t|ings) gotchas pitfalls mistakes caveats quirks traps footguns"
        " corrections warnings known_issues troubleshooting lektionen fallstricke stolperfallen"
        " pièges leçons lecciones lições уроки"
    )
    + r"\b|教训|教訓|踩坑|注意"
)
_SAYS_NOTHING = re.compile(
    r"(?:project )?(?:lessons?(?: learn(?:ed|t))?|learnings?|notes|memory|gotchas|errors)?[ \d]*"
    r"|do ?s?|learnings for .*"
)
_NAMES_A_GROUP = re.compile(
    r"(?:what|things|how|when)\b|.*\b(?:notes|tips|rules|patterns|practices|preferences|issues)$"
    r"|(?:\w+ ){0,2}(?:notes|tips|rules|patterns|approaches) (?:on|for|from|about|that|to)\b"
    r"|(?:always|never|do|do not|don t|avoid)(?: do| do th\w+| these| s)?$|do s? ?and don"
)
_FORBIDS = re.compile(
    r"(?:(?:things|what|patterns|practices|approaches) (?:not )?(?:to |that |we )?)?"
    r"(?:never|do not|don ?t ?s?|avoid|(?<=not to )do|(?:do|does|did) ?n[o ]?t work|fail(?:ed)?)"
    r"(?: do)?(?: th(?:is|ese)(?: things)?)?"
    r"|(?:common )?anti ?patterns?|bad(?: practices)?|forbidden|prohibited|failed approaches"
    r"|nie(?:mals)?|vermeiden|à éviter|evitar|нельзя|禁止|不要"
)
_DENIES = re.compile(r"(?:never|do not|don t|avoid|no)\b")
_NAMES_SLIPS = re.compile(r"\b(?:mistakes|pitfalls)\b")
_ASIDE = re.compile(
    "timeline|what went well|action items|files (?:changed|modified)"
    "|references|see also|links|further reading"
)
_LEANS = re.compile(
    r"(?:(?:do not|don t|never|always) )?(?:\w+ )?(?:it|them|they)\b|(?:this|that|these|those)\b"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b\w\.\w\.)(?<!\bvs\.)\s+(?=[^a-z])|(?<=[。！？])")
_LONGEST_READ = 2000
_SENTENCE_WORDS = 7


def sentences(text: str) -> list[str]:
    return [each for each in _SENTENCE_END.split(text) if each]


def binds(text: str) -> bool:
    """Return whether a text has a word such as "never" or "must"."""
    return _BINDING.search(_read(text)) is not None


def advises(text: str) -> bool:
    """Return whether a text has a word such as "must", or a clause that is a command."""
    clauses = re.split(r"[.;:,—] (?:so |then )?", text[:_LONGEST_READ])
    return binds(text) or any(
        _COMMAND.match(_read(clause)) or _COMMAND_ON_CODE.match(clause) for clause in clauses
    )


def is_claim(heading: str) -> bool:
    """Return whether a heading is a sentence, and not the name of a thing or of a group."""
    words = _read(heading)
    is_short = len(words.split()) < 3 and not re.search("[\u3040-\u9fff]{6}", words)
    if is_short or _NAMES_A_GROUP.match(words) or keeps_lessons(heading) or forbids(heading):
        return False
    return advises(heading) or bool(_VERB.search(words)) or len(words.split()) >= _SENTENCE_WORDS


def keeps_lessons(heading: str) -> bool:
    return _KEEPS_LESSONS.search(_read(heading)) is not None


def forbids(heading: str) -> bool:
    """Return whether a heading introduces things not to do."""
    return _FORBIDS.fullmatch(_read(heading)) is not None


def denies(text: str) -> bool:
    return _DENIES.match(_read(text)) is not None


def reverses(heading: str, item: str) -> bool:
    """Return whether an item, read without its heading, would recommend what it warns of."""
    if forbids(heading):
        return not denies(item)
    is_deed = re.match(r"\w{2,}ing ", _read(item)) and not _VERB.search(_read(item))
    return bool(is_deed and _NAMES_SLIPS.search(_read(heading))) and not advises(item)


def is_aside(heading: str) -> bool:
    """Return whether a heading introduces links or a record of events, which are no lessons."""
    return _ASIDE.fullmatch(plain_words(heading)) is not None


def says_nothing(heading: str) -> bool:
    """Return whether a heading is as general as "Lessons", or only a date."""
    return _SAYS_NOTHING.fullmatch(plain_words(heading)) is not None


def stands_alone(text: str) -> bool:
    """Return whether a text makes sense without its heading, which "Pin it" does not."""
    return not _LEANS.match(_read(text))


def _read(text: str) -> str:
    return plain_words(re.sub(r"`[^`]*`", " X ", text[:_LONGEST_READ]))
