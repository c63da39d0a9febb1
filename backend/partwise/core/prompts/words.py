"""Text as a list of plain words, with numbers in digits."""

import re
import unicodedata

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
NUMBERS = {word: n for n, word in enumerate(_SMALL)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
NUMBERS |= {"hundred": 100, "thousand": 1000}

# Each is applied in turn to the text in lower case.
_SPELLINGS = [
    (r"[\u2018\u2019\u2032`\u00b4]", "'"),
    (r"''|[\u201c\u201d\u2033]", '"'),
    (r"[\u2010-\u2015\u2212]", "-"),
    (r"[\u00d7*]", " x "),
    (r"%|\bper cent\b", " percent "),
    (r"[\u00f8\u2300]", " diameter "),
    (r"(?<=\d),(?=\d{3}\s*(mm|milli))", ""),  # 1,200 mm
    (r"(?<=\d),(?=\d{1,2}(?![\d.])(?![\s-]*(draw|door|shel|seat|leg|tier)))", "."),  # 1,8 m
    (r"(?<![\w.])\.(?=\d)", "0."),
    (r"(?<=[a-z])'(?=[a-z])", ""),  # child's, don't
    (r"(?<=\d)\s*-\s*(?=\d+(?![\d/]))", " to "),
    (r"(?<=\d)in\b\.?|(?<=\d )in\.", " inches "),
    (r"\b(ft|cm|mm|approx|dia|max|min)\.", r"\1"),
    (r"(?<=\d)\s*'", " ft "),
    (r'(?<=\d)\s*"', " inches "),
    (r"(?<=\w)-(?=\w)", " "),
    (r"\b(arm|back|leg|door|drawer|cushion|headboard|armrest|wheel) ?less\b(?! than)", r"no \1 at all"),
    (r"\bw/o\b", "without"),
    (r"\bw/", "with "),
    (r"(?<![a-z])(mm|cm|m)x(?=\s*\d)", r"\1 x "),
    (r"\bx(?=[wdhl]\d)|(?<=\d)x(?=[wdhl]\d)", " x "),
    (r"(?<=\d)([wdhl])x", r"\1 x "),
]
_WORD = re.compile(r"#[0-9a-f]{6}\b|\d*0s\b|\d+(?:\.\d+)?|[^\W\d_]+|[,;.:/&+!?-]")


def split(text: str) -> list[str]:
    return with_digits(tokens(text))


def tokens(text: str) -> list[str]:
    text = re.sub(r"[\u00bc-\u00be\u2150-\u215e]", r" \g<0>", text.lower().replace("\u2033", '"'))
    text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    text = text.replace("\u2044", "/")
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    text = re.sub(r"(?:(\d+) +)?\b([1357])/([248])\b", _fraction, text)
    return _WORD.findall(text)


def _fraction(match: re.Match[str]) -> str:
    return f"{int(match[1] or 0) + int(match[2]) / int(match[3]):g}"


def with_digits(words: list[str]) -> list[str]:
    """Reads "a hundred and twenty", "one point five", "two and a half" and "a pair of"."""
    found: list[str] = []
    total = 0  # of the spelt number that is last in `found`
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word == "and" and total >= 100 and following in NUMBERS:
            continue
        if word not in NUMBERS:
            found, total = [*found, word], 0
            continue
        value = NUMBERS[word]
        if value >= 100:
            joined = total // 1000 * 1000 + (total % 1000 or 1) * value
        else:  # twenty takes a five, but not a twelve
            joined = total + value if total >= 20 and total % (10 if value < 10 else 100) == 0 else 0
        found[len(found) - bool(joined and total) :] = [str(total := joined or value)]
    text = " ".join(found)
    for pattern, replacement in (
        (r"\b(\d+) point (\d)\b", r"\1.\2"),
        (r"\b(?:a )?half (?:a )?dozen\b", "6"),
        (r"\b(?:a )?dozen\b", "12"),
        (r"\b(?:a )?(?:pair|couple) of\b", "2"),
        (r"\b(?:a|1) (?=100+\b)", ""),
        (r"\ban? (?=(metre|meter|inch|yard|foot) )", "1 "),
        (r"\b(\d+) ((?:met\w+|feet|foot) )?and a half\b", r"\1.5 \2"),
        (r"\b(?:a )?half (?:a |1 )?(?=met|foot)", "0.5 "),
        (r"\b(for|seats?|seating) \d (?:to|or) (1?\d)\b", r"\1 \2"),
        (r"\b\d (?:to|or) (1?\d (?:seat|pe[or]|draw|door|shel))", r"\1"),
    ):
        text = re.sub(pattern, replacement, text)
    return text.split()
