"""Words: a name, link, date or invisible character beside a word leaves that word as it was."""

from string import ascii_lowercase

from baselines.features.corpus import Corpus

ODD_WORDS = ["@sshole", "@ss", "f**k", "you're", "schön"]
CHINESE = "你这个白痴女人就应该在家做饭带孩子"
NUMBERS = ["2020-01-15 10:30", "15.01.2020", "100-2000", "1 000 000 000", "2016 2017 2018"]
INVISIBLE = ["\u200b", "\u00ad", "\u2060", "\ufeff"]


def draw_word(rng):
    plain = "".join(rng.sample(ascii_lowercase.replace("i", ""), rng.randrange(5, 9)))
    return rng.choice([plain, plain, rng.choice(ODD_WORDS)])


def draw_contact(rng):
    """Return a contact, and the part of it that must not be read."""
    secret = str(rng.randrange(1111, 9999))
    forms = ["@user_{}", "https://example.org/a/{}", "www.example.org/?id={}", "t.co/x{}"]
    forms += ["ana{}@example.org", "+44 7700 90{}", "u/ana_{}"]
    return rng.choice(forms).format(secret), secret


def read(text, language):
    return Corpus([text], language).words.sequence(0)


def test_every_word_is_read_and_no_contact(rng):
    text, words, secrets = "", [], []
    for _ in range(rng.randrange(1, 6)):
        words.append(draw_word(rng))
        contact, secret = draw_contact(rng)
        secrets.append(secret)
        # An @ straight after a sign in a link is part of that link.
        signs = [] if "@" in words[-1] else [",", "!", "...", "…", ")", "😡"]
        between = rng.choice([" ", "\n", ", ", " " + "!" * 200, *signs])
        hidden = rng.choice(["", *INVISIBLE]) * rng.choice([1, 300])
        text += f"{contact}{between}{hidden}{words[-1]}{hidden}{rng.choice([' ', ', ', '('])}"
    number = rng.choice(NUMBERS)
    tokens = read(f"{text} {number}", "en")
    assert [token for token in tokens if token in words] == words
    assert "".join(tokens).endswith(number.replace(" ", ""))
    assert not [secret for secret in secrets if secret in " ".join(tokens[:-9])]


def test_every_chinese_character_is_read(rng):
    start = rng.randrange(len(CHINESE) - 2)
    clause = CHINESE[start : rng.randrange(start + 2, len(CHINESE) + 1)]
    before = rng.choice(
        ["@小明", "回复@小明:", "@小明 ", draw_contact(rng)[0], *NUMBERS, *INVISIBLE]
    )
    after = rng.choice(["", " 哈哈", "：哈哈", draw_contact(rng)[0], *NUMBERS, *INVISIBLE])
    assert clause in "".join(read(before + clause + after, "zh"))
