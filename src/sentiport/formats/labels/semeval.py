"""SemEval 2014 and MAMS (`aspectTerm`), and SemEval 2015 and 2016 (`Opinion`)."""

from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from sentiport.formats.labels.checks import (
    CONFLICT,
    TOO_DEEP,
    BadLabelError,
    at,
    check_spans,
    sentiment_of,
)
from sentiport.formats.records import MOST_NESTING
from sentiport.schema import Example, Label


class _Tree(TreeBuilder):
    """A document of bounded depth, with the line of each element."""

    def __init__(self, content: str) -> None:
        super().__init__()
        self.lines: dict[Element, int] = {}
        self._depth = 0
        # XML allows nothing before its declaration, not even a blank line.
        self._skipped = content[: content.index("<")].count("\n")
        parser = DefusedXMLParser(target=self)
        self._expat = parser.parser
        self._expat.specified_attributes = True  # Defaults from a DTD would grow like entities.
        try:
            parser.feed(content.lstrip())
            self.root: Element = parser.close()
        except ParseError as error:
            raise self._fault(f"the XML is malformed ({ErrorString(error.code)})") from error
        except DefusedXmlException as error:
            raise self._fault("XML entities are never expanded; write them out") from error

    def start(self, tag: str, attributes: dict[str, str]) -> Element:
        self._depth += 1
        if self._depth > MOST_NESTING:
            raise self._fault(TOO_DEEP)
        element = super().start(tag, attributes)
        self.lines[element] = self._line()
        return element

    def end(self, tag: str) -> Element:
        self._depth -= 1
        return super().end(tag)

    def _line(self) -> int:
        return int(self._skipped + self._expat.CurrentLineNumber)

    def _fault(self, cause: str) -> BadLabelError:
        return BadLabelError(f"line {self._line()}: {cause}")


def read(content: str) -> list[Example]:
    tree = _Tree(content)
    return [_example(sentence, tree.lines) for sentence in tree.root.iter("sentence")]


def _example(sentence: Element, lines: dict[Element, int]) -> Example:
    text = sentence.findtext("text", "")
    labels, unscored = [], []
    for node in [*sentence.iter("aspectTerm"), *sentence.iter("Opinion")]:
        if node.get("target") == "NULL":
            continue
        with at(lines[node]):
            start, end = int(node.attrib["from"]), int(node.attrib["to"])
            check_spans(text, [(start, end)])
            if node.get("polarity") == CONFLICT:
                unscored.append((start, end))
            else:
                sentiment = sentiment_of(node.attrib["polarity"])
                labels.append(Label(start, end, sentiment, category=node.get("category", "")))
    return Example(text, mentions=tuple(dict.fromkeys(labels)), unscored=tuple(unscored))
