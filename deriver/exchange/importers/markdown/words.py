"""The words by which a reader tells advice from a story, and a claim from a title.

English is known best. In any other language, a statement keeps its heading.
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
REASON = _labels("why, cause, root cause, details, ursache, causa, причина, 原因, 원인")
_BACKGROUND = _labels(
    "context, how to apply, metadata, evidence, pattern, trigger, situation, impact,"
    "why it matters, kontext, contexte, contexto, contesto, контекст, 背景, 상황"
)
ADVICE = (*RULE, *ACTION, *FIX)
PARTS = frozenset((*ADVICE, *SUMMARY, *FINDING, *PROBLEM, *REASON, *_BACKGROUND))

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
    r"|do ?s?(?: and don ?t ?s)?|always|learnings for .*"
)
_NAMES_A_GROUP = re.compile(
    r"(?:what|things|how|working with)\b|\w+(?: \w+)? and \w+(?: \w+){0,2}$"
    r"|(?:.* )?(?:notes|tips|rules|patterns|practices|preferences|conventions|issues)"
    r"(?:$| (?:on|for|from|about|that|to)\b)"
)
_NEGATION = re.compile(
    r"\b"
    + _any_of(
        r"no not never don_?t_?s? didn_t doesn_t avoid\w* anti_?patterns? bad failed forbidden"
        r" prohibited banned nie niemals nicht kein\w* verboten vermeiden jamais pas éviter"
        r" interdit\w* nunca evitar proh?ibido mai non vietato evitare niet nooit"
    )
    + r"\b"
)
_CONDITION = re.compile(r"(?:when|if|unless|before|after|while|during|on|in|for|with) ")
_ENGLISH = re.compile(
    r"\b"
    + _any_of(
        "the and with that this not never always must use when before after from are it by into"
        " only any each every first instead without than you them"
    )
    + r"\b"
)
_ASIDE = re.compile(
    "timeline|what went well|action items|files (?:changed|modified)|(?:table of )?contents"
    "|references|see also|links|further reading|curation rules|(?:entry|lesson) (?:format|template)"
    "|(?:about|how to (?:use|update|maintain)) this (?:file|doc|document|log)"
)
_LEANS = re.compile(
    r"(?:(?:do not|don t|never|always) )?(?:\w+ )?(?:it|them|they)\b"
    r"|(?:this|that|these|those|the two|both|must|so|but|then|otherwise|instead|because)\b"
)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b\w\.\w\.)(?<!\bvs\.)(?<! \.)\s+(?=[^a-z])|(?<=[。！？])"
)
_LONGEST_READ = 2000
_SENTENCE_WORDS = 7
_ENOUGH_TO_TELL = 8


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
    if length(heading) < 3 or names_a_group(heading):
        return False
    has_a_verb = advises(heading) or _VERB.search(_read(heading)) is not None
    return has_a_verb or length(heading) >= _SENTENCE_WORDS


def keeps_lessons(heading: str) -> bool:
    return _KEEPS_LESSONS.search(_read(heading)) is not None


def names_a_group(heading: str) -> bool:
    """Return whether a heading, such as "Gotchas" or "Things to avoid", announces several items."""
    is_general = says_nothing(heading) or keeps_lessons(heading)
    return is_general or _NAMES_A_GROUP.match(_read(heading)) is not None


def forbids(text: str) -> bool:
    return bool(_NEGATION.search(_read(text)) or re.search("[❌🚫⛔]", text))


def is_foreign(text: str) -> bool:
    """Return whether a text has too few of the commonest English words to be in English."""
    count = length(text)
    return count >= _ENOUGH_TO_TELL and len(_ENGLISH.findall(_read(text))) < count / 20


def qualifies(heading: str, text: str, *, is_foreign: bool) -> bool:
    """Return whether a text could mean something else without its heading.

    It could under a prohibition or a condition, and in a language in which we cannot tell.
    """
    name, said = _read(heading), _read(text)
    if says_nothing(heading):
        return False
    # A list of mistakes names what was done, as in "Using floats for money".
    if forbids(heading) or (re.search("mistakes|pitfalls", name) and re.match(r"\w+ing ", said)):
        return is_claim(heading) or not re.match(r"(?:never|do not|don t|avoid)\b", said)
    is_unclear = (is_foreign or not name.isascii()) and not keeps_lessons(heading)
    return is_unclear or _CONDITION.match(name) is not None


def is_aside(heading: str) -> bool:
    """Return whether a heading introduces links, events or a file's upkeep."""
    return _ASIDE.fullmatch(plain_words(heading)) is not None


def says_nothing(heading: str) -> bool:
    """Return whether a heading is as general as "Lessons", or only a date."""
    return _SAYS_NOTHING.fullmatch(plain_words(heading)) is not None


def stands_alone(text: str) -> bool:
    """Return whether a text makes sense without what came before it, which "Pin it" does not."""
    return not _LEANS.match(_read(text))


def length(text: str) -> int:
    """Count words. Chinese and Japanese have no spaces, so two characters count as one."""
    unspaced = len(re.findall("[\u3040-\u9fff]", text[:_LONGEST_READ]))
    return max(len(re.findall(r"(?:^|\s)[^\w\s]*+\w", text[:_LONGEST_READ])), unspaced // 2)


def _read(text: str) -> str:
    return plain_words(re.sub(r"`[^`]*`", " X ", text[:_LONGEST_READ]))
