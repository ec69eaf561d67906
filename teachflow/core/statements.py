"""Cuts source code into statements, so that one can be quoted without what stands around it.

Views and errors get saved and shared, and the next statement or a comment may hold a password.
"""

import keyword
import linecache
import tokenize
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from tokenize import TokenInfo

Statement = tuple[TokenInfo, ...]  # of a compound one such as `if x: ...`, only the header

_LAYOUT = {tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT}


def statement_at(filename: str, line: int, offset: int | None) -> Statement:
    """The one that has code starting at this byte of the line, or else the line's only one."""
    lines = linecache.getlines(filename)
    found = _by_line(tuple(lines)).get(line, [])
    if offset is None or not found:
        found = [tokens for tokens in found if tokens[0].string != "def"]  # `def f(): return 1`
        return found[0] if len(found) == 1 else ()
    place = line, len(lines[line - 1].encode(errors="replace")[:offset].decode(errors="ignore"))
    # If no code starts there, the file has been edited, and this statement is not what ran.
    return next((tokens for tokens in found if any(_starts(t, place) for t in tokens)), ())


def quote(filename: str, statements: Iterable[Statement]) -> dict[int, str]:
    """The lines of these statements, by number, with their indentation and nothing else."""
    lines, quoted = linecache.getlines(filename), dict[int, str]()
    for statement in sorted(set(filter(None, statements)), key=lambda tokens: tokens[0].start):
        for number, (start, end) in _spans(statement).items():
            line = lines[number - 1]
            if number in quoted:
                quoted[number] += " " if quoted[number].endswith(":") else "; "
            else:
                quoted[number] = line[: len(line) - len(line.lstrip(" \t"))]
            quoted[number] += line[start:end].strip()
    return quoted


def _spans(statement: Statement) -> dict[int, tuple[int, int | None]]:
    """On each line, the columns from its first token to its last."""
    spans: dict[int, tuple[int, int | None]] = {}
    for _, _, (first, start), (last, end), _ in statement:
        for number in range(first, last + 1):  # a string may take several lines
            left, _ = spans.get(number, (start if number == first else 0, None))
            spans[number] = left, end if number == last else None
    return spans


def _starts(token: TokenInfo, place: tuple[int, int]) -> bool:
    is_template = token.type == tokenize.STRING and token.string.lower().startswith(("f", "rf"))
    # In Python 3.11 an f-string is one token, with code inside it.
    return token.start == place or (is_template and token.start < place < token.end)


@lru_cache(maxsize=32)
def _by_line(lines: tuple[str, ...]) -> dict[int, list[Statement]]:
    found = defaultdict(list)
    with suppress(tokenize.TokenError, SyntaxError):  # whatever follows is not quoted
        for statement in _split(lines):
            for number in _spans(statement):
                found[number].append(statement)
    return found


def _split(lines: Sequence[str]) -> Iterator[Statement]:
    tokens: list[TokenInfo] = []
    depth = lambdas = 0  # brackets that are open, and lambdas that still await their colon
    for token in tokenize.generate_tokens(iter(lines).__next__):
        sign = token.string if token.type in (tokenize.OP, tokenize.NAME) else ""
        depth += (sign in ("(", "[", "{")) - (sign in (")", "]", "}"))
        ends = token.type == tokenize.NEWLINE or sign == ";"
        if not ends and token.type not in _LAYOUT:
            tokens.append(token)
        if depth == 0 and sign == "lambda":
            lambdas += 1
        elif depth == 0 and sign == ":" and lambdas:
            lambdas -= 1
        elif depth == 0 and sign == ":":  # which ends a header, but not in `x: int = 1`
            ends = keyword.iskeyword(tokens[0].string) or tokens[0].string in ("match", "case")
        if ends and tokens:
            yield tuple(tokens)
            tokens = []
