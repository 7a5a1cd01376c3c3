"""The folding of text for comparisons that ignore case and accents."""

import re
import unicodedata

# Only European accents: the marks of other scripts, such as Japanese and Hindi, change a word.
_ACCENT_PATTERN = re.compile("[\u0300-\u036f]")
# These letters have no Unicode decomposition.
_LETTER_FOLDINGS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "’": "'"})
# Thai, Lao, Myanmar, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED_PATTERN = re.compile("([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff])")


def fold_text(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.encode("utf-8", "replace").decode()).casefold()
    return (
        unicodedata.normalize("NFC", _ACCENT_PATTERN.sub("", decomposed)).translate(_LETTER_FOLDINGS).replace("\0", " ")
    )


def separate_words(text: str) -> str:
    """Make each character of a script without spaces a word, so that a phrase query finds any substring."""
    return _UNSPACED_PATTERN.sub(r" \1 ", text)
