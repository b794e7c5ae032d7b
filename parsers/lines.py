"""Running a line grammar over a console log."""

from lark import Token, Tree

from ..grammars import load

Node = Tree[Token] | Token


def parse_lines(grammar: str, text: str) -> tuple[list[Node], int | None]:
    """The children of the start rule, and the last line's number if no newline ends it."""
    if text.endswith("\n"):
        return load(grammar).parse(text).children, None
    return load(grammar).parse(text + "\n").children, text.count("\n") + 1


def tokens_of(tree: Tree[Token]) -> list[Token]:
    return [child for child in tree.children if isinstance(child, Token)]


def line_of(token: Token) -> int:
    return token.line or 1


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
