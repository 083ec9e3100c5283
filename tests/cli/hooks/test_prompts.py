"""Which lessons a prompt gets at once: when it is talkative, names a topic, or is not English."""

import pytest

from payloads import PROMPT, Client

LESSONS = {
    "en": ("A CSV export must start with a BOM, or Excel garbles it", "Prices are stored in cents"),
    "de": ("Bestellungen werden erst nachts storniert", "Wenn das nicht hilft, liegt es am Proxy"),
    "fr": ("Les remboursements partent le lendemain", "Ce n'est pas le cache qui est en cause"),
    "it": ("Le fatture si arrotondano per riga", "Non è la coda che si blocca, ma il server"),
    "nl": ("Kortingen gelden niet voor verzendkosten", "Het is niet de wachtrij die in de weg zit"),
    "pl": ("Faktury zaokrąglamy w każdym wierszu", "Jeśli to nie działa, to nie jest wina kolejki"),
    "ru": ("Отчёты строятся после закрытия смены", "Если это не так, не запускай ещё раз импорт"),
    "uk": ("Рахунки округлюються в кожному рядку", "Якщо це не так, то це не черга, а сервер"),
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
        ("ja", "請求書の合計を直してください", "続けてください"),
        ("zh", "修复发票金额", "不是这个"),
    ],
)
def test_a_task_finds_its_lesson_and_filler_finds_none(repo, language, task, filler):
    statements = LESSONS[language]
    repo.lessons([("lib/a.sh", each) for each in statements])
    assert heard(repo, filler, statements) == []
    assert heard(repo, task, statements) == [statements[0]]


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
