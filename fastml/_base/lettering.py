"""Fitting users' text, which may be long or Chinese, into pictures and tables."""

import re
import unicodedata

from fastml._base.extras import import_extra

_LONGEST_LABEL = 44
_CJK_FONT_FILE = re.compile("cjk|wqy|msyh|simhei|pingfang|heiti|sourcehan|notosanssc", re.I)


def fonts_for(texts: list[str]) -> list[str]:
    if all(display_width(text) == len(text) for text in texts):
        return ["monospace"]
    # Matplotlib's own list lacks any font installed since it was first run.
    fonts, names = import_extra("matplotlib.font_manager", "plot"), []
    for path in sorted(fonts.findSystemFonts()):
        if _CJK_FONT_FILE.search(path):
            fonts.fontManager.addfont(path)
            names.append(fonts.FontProperties(fname=path).get_name())
    return ["monospace", *dict.fromkeys(names)]


def printable(text: object) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(text))


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 15]}…{text[-14:]}"


def display_width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
