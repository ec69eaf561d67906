"""A Drawing, which becomes a notebook output, a web page, an SVG or a PNG.

A notebook that is not trusted runs no script and drops inline SVG, but keeps images. So each
output starts as an image, and a script, where it may run, swaps that for the interactive form.
Neither needs a kernel or a network.
"""

import base64
import io
import json
import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup
from PIL import Image

from teachflow_widgets import assets, fonts
from teachflow_widgets.markup import join, rect, tag, text, text_width
from teachflow_widgets.translation import current_language, tr


@dataclass(frozen=True)
class Picture:
    """SVG elements and the room that they take, in pixels."""

    elements: Markup
    width: float
    height: float

    def svg(self, label: str, *backdrop: Markup, role: str = "img") -> Markup:
        return tag(
            "svg",
            *backdrop,
            self.elements,
            xmlns="http://www.w3.org/2000/svg",
            viewBox=f"0 0 {self.width:.0f} {self.height:.0f}",
            width=round(self.width),
            height=round(self.height),
            class_="tf-picture",
            # A picture shrinks to fit its pane, but a large one scrolls before it gets illegible.
            style=f"min-width: {0.7 * self.width:.0f}px" if self.width > 860 else None,
            role=role,
            aria_label=label,
            lang=current_language() if backdrop else None,  # on paper, it stands alone
        )


@dataclass(frozen=True)
class Drawing:
    """A finished view: in words, as a still picture and, if it has controls, as HTML."""

    summary: str
    picture: Picture
    controls: Markup | None = None
    files: tuple[str, ...] = ()  # in static/: its styles, and scripts that define start(view, data)
    data: object = None

    @classmethod
    def of_words(cls, words: str) -> "Drawing":
        """What a view shows when it has nothing to draw."""
        width = sum(6 if text_width(letter, 1) < 1 else 11 for letter in words)
        return cls(words, Picture(text(words, 16, 24, "tf-note"), 32 + width, 40))

    def svg(self) -> str:
        style = tag("style", assets.picture_style(self.picture.elements))
        return self._on_paper(style + fonts.embedded(self.picture.elements))

    def png(self, zoom: float = 2, most_pixels: int = 40_000_000) -> bytes:
        import resvg_py  # a large library, which only a PNG needs

        zoom = min(zoom, math.sqrt(most_pixels / (self.picture.width * self.picture.height)))
        # resvg would set the English in our Chinese font too. Unnamed, that is only a fallback.
        style = assets.picture_style(self.picture.elements).replace(f'"{fonts.FAMILY}",', "")
        svg = self._on_paper(tag("style", style))
        return bytes(resvg_py.svg_to_bytes(svg, zoom=zoom, font_dirs=fonts.folders()))

    def inline(self) -> Markup:
        """The view as part of a page of our own, which brings the font."""
        marker, script = self._mounting(body=None) if self.files else ("", "")
        view = tag("div", self._body(), marker, class_="tf-view", lang=current_language())
        return view + script

    def page(self) -> str:
        return page(self.summary, self.files, self.inline())

    def output(self) -> dict[str, str]:
        """The view as a notebook output, in each form that a notebook reader might choose."""
        return {
            "text/html": self._html(),
            "image/png": base64.b64encode(self._small_png()).decode(),
            "text/plain": self.summary,
        }

    def frame(self) -> dict[str, str]:
        """An output for a view that is still changing. A PNG would take too long."""
        return {"text/html": self._html(" tf-live"), "text/plain": self.summary}

    def _html(self, style: str = "") -> str:
        image = tag("img", src=data_uri(self.svg().encode(), "image/svg+xml"), alt=self.summary)
        hint = tag("p", tr("Run this cell, or trust the notebook, to get the controls."))
        hint = hint if self.controls else Markup()
        marker, script = self._mounting(self._body())
        # Without these two classes Jupyter would typeset whatever stands between dollar signs.
        classes = f"tf-view{style} tex2jax_ignore mathjax_ignore"
        view = tag("div", image, hint, marker, class_=classes, lang=current_language())
        font = fonts.embedded(hint + script)  # the script holds all that the view will ever say
        return str(font + tag("style", Markup(assets.style(*self.files))) + view + script)

    def _small_png(self) -> bytes:
        """256 colours halve the room in a notebook, but would falsify a heat map or a photo."""
        png = self.png(zoom=1, most_pixels=1_500_000)
        if "<image" in self.picture.elements:
            return png
        picture, smaller = Image.open(io.BytesIO(png)), io.BytesIO()
        paper = Image.new("RGB", picture.size, "white")
        paper.paste(picture, mask=picture)
        paper.quantize().save(smaller, "png")
        return smaller.getvalue()

    def _on_paper(self, style: Markup) -> str:
        paper = rect(0, 0, self.picture.width, self.picture.height, "tf-paper", radius=8)
        return str(self.picture.svg(self.summary, style, paper))

    def _body(self) -> Markup:
        return self.controls or tag("div", self.picture.svg(self.summary), class_="tf-canvas")

    def _mounting(self, body: Markup | None) -> tuple[Markup, Markup]:
        """A marker to put in the view, and the script that finds the view by it."""
        key = f"{zlib.crc32(json.dumps([self._body(), self.data]).encode()):08x}"
        payload = assets.quoted({"key": key, "body": body, "data": self.data})
        start = "start" if self.files else "null"
        code = f"{assets.script('mount.js', *self.files)}\nmount({payload}, {start});"
        return tag("tf-marker", data_key=key), tag("script", Markup(f"(() => {{\n{code}\n}})();"))


def page(title: str, files: Sequence[str], *content: Markup) -> str:
    """One web page that stands alone, with the styles among `files`."""
    head = tag(
        "head",
        Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width">'),
        tag("title", title),
        tag("style", Markup(assets.style(*files, "page.css"))),
        fonts.embedded(join(content)),
    )
    body = tag("body", *content, class_="tf-page")
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang=current_language())}"


def data_uri(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
