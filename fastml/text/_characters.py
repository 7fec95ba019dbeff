"""From a string to the kernels' characters: a folded code point and a kind, in 32 bits."""

import re
import sys
import unicodedata
from enum import IntEnum
from functools import cache

import numpy as np

from fastml._base.types import Array

# In the order of Kind in cpp/text/characters.h.
Kind = IntEnum(
    "Kind",
    "SPACE LINE_BREAK MARK JOINER LOWER UPPER HAN HIRAGANA KATAKANA LETTER DIGIT NUMERAL "
    "STOP PAUSE OPEN CLOSE QUOTE PUNCTUATION SYMBOL EMOJI FLAG_HALF",
)
_CODE_BITS = 21

HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
KANA = "\u3041-\u30ff"
_KIND_BY_PATTERN = {
    Kind.LINE_BREAK: "[\n\r\v\f\x85\u2028\u2029]",
    Kind.JOINER: "\u200d",
    # The soft hyphen, the non-joiner, skin tones, and the tags that spell a region's flag.
    Kind.MARK: "[\xad\u200c\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]",
    Kind.FLAG_HALF: "[\U0001f1e6-\U0001f1ff]",
    Kind.EMOJI: "[\u231a-\u23ff\u2600-\u2767\u2b00-\u2bff\U0001f000-\U0001faff]",
    Kind.QUOTE: "[\"'\u2019\uff02\uff07]",
    Kind.HAN: f"[{HAN}]",
    Kind.HIRAGANA: "[\u3041-\u3096]",
    Kind.KATAKANA: "[\u30a1-\u30fa\u30fc\uff66-\uff9d]",
}
_SPECIAL = re.compile("|".join(f"(?P<{k.name}>{each})" for k, each in _KIND_BY_PATTERN.items()))
_KIND_BY_CATEGORY = {
    **dict.fromkeys(["Zs", "Cc", "Cf"], Kind.SPACE),
    **dict.fromkeys(["Mn", "Mc", "Me"], Kind.MARK),
    **dict.fromkeys(["Lu", "Lt"], Kind.UPPER),
    **dict.fromkeys(["Lo", "Lm"], Kind.LETTER),
    **dict.fromkeys(["Nl", "No"], Kind.NUMERAL),
    **dict.fromkeys(["Ps", "Pi"], Kind.OPEN),
    **dict.fromkeys(["Pe", "Pf"], Kind.CLOSE),
    **dict.fromkeys(["Po", "Pd", "Pc"], Kind.PUNCTUATION),
    "Ll": Kind.LOWER,
    "Nd": Kind.DIGIT,
}
_STOP_NAME = re.compile("(?!INVERTED).*(FULL STOP|QUESTION MARK|EXCLAMATION MARK|DANDA|ELLIPSIS)")
_PAUSE_NAME = re.compile("COMMA|COLON")
# A treebank has one style of quotation mark, and other texts have others.
_PLAIN_QUOTES = dict.fromkeys("\u2018\u2019", "'") | dict.fromkeys("“”„«»「」『』", '"')


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@cache
def kind_of(character: str) -> Kind:
    category = unicodedata.category(character)
    if special := _SPECIAL.match(character):
        kind = Kind[str(special.lastgroup)]
        is_numeral = kind is Kind.HAN and character.isnumeric()
        return Kind.NUMERAL if is_numeral else kind
    if category == "Po" and _STOP_NAME.match(unicodedata.name(character)):
        return Kind.STOP
    if category == "Po" and _PAUSE_NAME.search(unicodedata.name(character)):
        return Kind.PAUSE
    return _KIND_BY_CATEGORY.get(category, Kind.SYMBOL)


class Alphabet:
    """Looks up each character when it first appears, since Unicode has a million.

    `variants` maps a character to the form that the dictionary has, as traditional to simplified.
    """

    def __init__(self, variants: dict[str, str]) -> None:
        self.variants = variants
        self._table = np.zeros(sys.maxunicode + 1, np.uint32)

    def encode(self, text: str) -> Array:
        codes = code_points(text)
        characters = self._table.take(codes)
        if np.count_nonzero(characters) < len(characters):
            for code in np.unique(codes[characters == 0]).tolist():
                self._table[code] = kind_of(chr(code)) << _CODE_BITS | ord(self._folded(chr(code)))
            characters = self._table.take(codes)
        return characters

    def fold(self, text: str) -> str:
        """The text as the kernels compare it. Its length is the same."""
        codes = self.encode(text) & (1 << _CODE_BITS) - 1
        return codes.tobytes().decode("utf-32-le", "surrogatepass")

    def _folded(self, character: str) -> str:
        plain = unicodedata.normalize("NFKC", character)
        plain = (plain if len(plain) == 1 else character).lower()[0]
        return self.variants.get(plain) or _PLAIN_QUOTES.get(plain, plain)
