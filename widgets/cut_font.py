"""Cut the views' Chinese font out of Noto Sans CJK, which is too large to ship whole.

uv run python widgets/cut_font.py NotoSansCJK-Regular.ttc    # from Debian's fonts-noto-cjk
"""

import sys

from fontTools.ttLib import TTCollection

from teachflow import datasets
from teachflow.files.bundled import LESSONS, PACKAGE
from teachflow_widgets.fonts import CHINESE, FAMILY, cut


def gb2312(*rows: int) -> str:
    codes = [bytes([0xA0 + row, 0xA0 + cell]) for row in rows for cell in range(1, 95)]
    return "".join(code.decode("gb2312", "ignore") for code in codes)


# Rows 1 and 3 are punctuation and wide letters; rows 16 to 55 are the 3,755 common characters.
characters = set(gb2312(1, 3, *range(16, 56)))
characters.update(*datasets.tang_couplets("train"), *datasets.tang_couplets("test"))
for catalog in [*LESSONS.glob("locale/zh/*.po"), *PACKAGE.glob("locale/zh/*.po")]:
    characters.update(sign for sign in catalog.read_text("utf-8") if sign >= "\u3000")

fonts = TTCollection(sys.argv[1], lazy=True, recalcTimestamp=False).fonts
[font] = [font for font in fonts if font["name"].getDebugName(1) == "Noto Sans CJK SC"]
font["CFF "].cff.fontNames = [FAMILY.replace(" ", "")]
for name in font["name"].names:  # a part of a font must not pass for the whole
    if name.nameID in (1, 3, 4, 6):
        name.string = FAMILY.replace(" ", "") if name.nameID == 6 else FAMILY
CHINESE.write_bytes(cut(font, characters))
print(f"{len(characters):,} characters, {CHINESE.stat().st_size / 1000:.0f} kB")
