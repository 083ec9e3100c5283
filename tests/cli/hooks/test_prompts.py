"""Which lessons a prompt gets at once: when it is talkative, names a topic, or is not English."""

import subprocess
import sys

import pytest

from payloads import PROMPT, Client

LESSONS = {
    "en": ("A CSV export must start with a BOM, or Excel garbles it", "Prices are stored in cents"),
    "de": ("Bestellungen werden erst nachts storniert", "Wenn das nicht geht, liegt es am Proxy"),
    "fr": ("Les remboursements partent le lendemain", "Ce n'est pas le cache qui est en cause"),
    "it": ("Le fatture si arrotondano per riga", "Non è la coda che si blocca, ma il server"),
    "nl": ("Kortingen gelden niet voor verzendkosten", "Het is niet de wachtrij die in de weg zit"),
    "pl": ("Faktury zaokrąglamy w każdym wierszu", "Jeśli to nie działa, to nie jest wina kolejki"),
    "ru": ("Отчёты строятся после закрытия смены", "Если это не помогло, не запускай ещё раз"),
    "uk": ("Рахунки округлюються в кожному рядку", "Якщо це не так, то це не черга, а сервер"),
    "pt": ("As faturas são arredondadas por linha", "Se isso não funciona, não tente de novo"),
    "sv": ("Fakturor avrundas per rad", "Om det inte fungerar, försök inte igen"),
    "tr": ("Faturalar satır bazında yuvarlanır", "Bu sorun kuyruk değil, sunucu"),
    "ar": ("يجب ضغط الصور قبل الرفع", "إذا لم يعمل هذا فلا تحاول مرة أخرى"),
    "hi": ("चालान हर पंक्ति पर राउंड किए जाते हैं, कुल पर नहीं", "यह काम नहीं करता"),
    "ko": ("청구서는 줄마다 반올림합니다", "이미지는 먼저 압축해 주세요"),
    "ja": ("請求書は行ごとに丸めてください", "画像は先に圧縮してください"),
    "zh": ("发票金额按行取整", "如果这个不是队列的问题就检查邮件"),
}
TALKATIVE = (
    "Our accountant wrote again, and she is not happy. She wants to download last month's payouts "
    "and open them in Excel, so I guess we need a CSV export. Keep the columns as in the table on "
    "the page. I don't care much about styling; a button somewhere at the top is fine."
)


def heard(repo, prompt, statements):
    answer = Client(repo, "claude").hears(PROMPT, prompt=prompt)
    return [each for each in statements if each in answer]


@pytest.mark.parametrize(
    ("language", "task", "filler"),
    [
        ("en", TALKATIVE, "it is not working, do it again"),
        ("de", "prüfe die Bestellung vor dem Versand", "das ist es nicht"),
        ("fr", "ajoute un remboursement pour le client", "ce n'est pas ça"),
        ("it", "correggi il totale della fattura", "non è questo che volevo"),
        ("nl", "voeg een korting toe aan de mand", "het is niet in orde"),
        ("pl", "popraw sumę na fakturach i wierszach", "to nie jest to"),
        ("ru", "почини построение отчётов", "это не так, давай ещё раз"),
        ("uk", "виправ округлення рахунків", "це не так"),
        ("de", "prüfe die Bestellungen", "das geht nicht"),
        ("ru", "почини отчёт по сменам", "это не помогло, давай ещё раз"),
        ("pt", "corrige o arredondamento da fatura", "isso não funciona, tenta de novo"),
        ("sv", "fixa avrundningen på fakturan", "det fungerar inte, försök igen"),
        ("tr", "faturadaki yuvarlamayı düzelt", "bu değil"),
        ("ar", "أضف الضغط للصور", "هذا لا يعمل، حاول مرة أخرى"),
        ("hi", "चालान की राउंडिंग ठीक करो", "यह काम नहीं कर रहा"),
        ("ko", "청구서 반올림을 고쳐 주세요", "계속해 주세요"),
        ("ja", "請求書の合計を直してください", "続けてください"),
        ("zh", "修复发票金额", "不是这个"),
    ],
)
def test_a_task_finds_its_lesson_and_filler_finds_none(repo, language, task, filler):
    statements = LESSONS[language]
    repo.lessons([("lib/a.sh", each) for each in statements])
    assert heard(repo, filler, statements) == []
    assert heard(repo, task, statements) == [statements[0]]


def test_an_english_word_in_another_language_is_found_with_its_english_ending(repo):
    statements = ["A new mapping needs a reindex", "Prices are stored in cents"]
    repo.lessons([("lib/a.sh", each) for each in statements])
    assert heard(repo, "поменяй этот mapping", statements) == statements[:1]


def test_a_talkative_prompt_gets_its_best_lesson_but_none_for_a_stray_word(repo):
    statements = [
        "The renderer has no font for Greek or Cyrillic names; pass NOTO or they print as boxes",
        "Invoice numbers must be gapless by law, so take them inside the same transaction",
    ]
    repo.lessons([("lib/a.sh", each) for each in statements])
    prompt = (
        "A customer from Athens sent us a screenshot of her invoice, and where her name should be "
        "there are only little boxes. It looks right on the website. Pretty embarrassing, can you "
        "sort that out and regenerate hers?"
    )
    assert heard(repo, prompt, statements) == statements[:1]


def test_naming_a_small_topic_gives_its_lessons_unless_the_name_is_an_everyday_word(repo):
    night, flags = "Nothing is sent at night", "Flags come before operands"
    others = [("lib/a.sh", f"The cli needs {word}") for word in ("apples", "drums", "engines")]
    repo.lessons([("topic:sms", night), ("topic:cli", flags), *others])
    prompt = "When an order ships, the customer gets an SMS, also if it came through the cli"
    assert heard(repo, prompt, [night, flags]) == [night]


def test_a_topic_with_many_lessons_is_not_given_for_its_name(repo):
    statements = [f"Mind rule number {number}" for number in range(6)]
    repo.lessons([("topic:sms", each) for each in statements])
    assert heard(repo, f"{TALKATIVE} The customer gets an SMS.", statements) == []


@pytest.mark.parametrize(
    ("prompt", "loads"),
    [("ok", False), ("fix login bug", False), (TALKATIVE, False), ("das geht nicht", True)],
)
def test_only_a_prompt_that_may_be_foreign_loads_the_word_lists(prompt, loads):
    script = (
        "import sys; from hardwon.deriver.recall.matching import Prompt;"
        "Prompt(sys.argv[1], []); print('Stemmer' in sys.modules)"
    )
    said = subprocess.run([sys.executable, "-c", script, prompt], capture_output=True, text=True)
    assert said.stdout.strip() == str(loads)
