"""The text that a browser would show of a saved web page."""

from html.parser import HTMLParser

from .lines import Text, from_lines

# Sites repeat a file's text in scripts and text areas, which would double its rows.
_HIDDEN = ("script", "style", "template", "textarea", "title")
_BREAKS = ("br", "div", "p", "pre", "li", "tr", "h1", "h2", "h3", "h4", "blockquote", "summary")


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[tuple[int, list[str]]] = [(1, [])]
        self.hidden: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _HIDDEN:
            self.hidden = self.hidden or tag
        elif tag == "br" or (tag in _BREAKS and self.lines[-1][1]):
            self.lines.append((self.getpos()[0], []))

    def handle_endtag(self, tag: str) -> None:
        if tag == self.hidden:
            self.hidden = None
        elif tag == "td":
            self.handle_data(" ")
        elif tag in _BREAKS and self.lines[-1][1]:
            self.lines.append((self.getpos()[0], []))

    def handle_data(self, data: str) -> None:
        if self.hidden:
            return
        for offset, part in enumerate(data.split("\n")):
            number = self.getpos()[0] + offset
            if offset and (self.lines[-1][1] or offset > 1):
                self.lines.append((number, []))
            if part:
                self.lines[-1] = number, self.lines[-1][1]
                self.lines[-1][1].append(part)


def from_page(content: str) -> Text:
    page = _Page()
    try:
        page.feed(content)
        page.close()
    except AssertionError:  # how html.parser refuses a malformed declaration
        return Text(content)
    return from_lines((number, "".join(parts)) for number, parts in page.lines)
