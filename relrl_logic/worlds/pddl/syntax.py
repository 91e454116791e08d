"""From a file to plado's syntax tree, with errors that name the file and line."""

import re
from collections.abc import Iterator
from typing import Any

from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath, read_text

try:
    from plado.parser import parser, tokenizer
except ImportError:
    raise RelRLError("reading PDDL needs plado: pip install 'relrl-logic[pddl]'") from None

MAX_NESTING = 100

_UNSUPPORTED = {
    ":derived": "derived predicates",
    ":axiom": "axioms",
    ":durative-action": "durative actions",
    ":process": "processes",
    ":event": "events",
    ":constraints": "trajectory constraints",
    ":observe": "sensing actions",
    ":task": "hierarchical tasks",
    ":method": "hierarchical tasks",
    "oneof": "non-deterministic effects",
    "preference": "preferences",
}
# plado reserves these words everywhere, though domains use them as names.
_NAMES_UNLESS_FIRST = {"assign", "increase", "decrease", "domain", "problem"}
_WORD = re.compile(r"[()]|\??[^\s()?]+|\?")


class Word(str):
    """A word that remembers where it stands, as plado's syntax tree does not."""

    place: str


def error_at(word: Any, message: str) -> RelRLError:
    return RelRLError(f"{word.place}: {message}")


def unsupported(word: Any, feature: str) -> RelRLError:
    return error_at(word, f"{feature} ({word}) are not supported")


def parse(path: StrPath, kind: str) -> Any:
    """The file's "domain" or "problem". PPDDL files often hold both."""
    forms = list(_definitions(_words(path)))
    wanted = [form for form in forms if form[1:4] == ["define", "(", kind]]
    if len(wanted) != 1:
        found = "; found a " + forms[0][3] if forms and not wanted else ""
        raise RelRLError(
            f"{path}: expected one (define ({kind} ...) ...), not {len(wanted)}{found}"
        )
    stream = parser.LookaheadStreamer(_tokens(wanted[0]))
    try:
        return (parser.parse_domain if kind == "domain" else parser.parse_problem)(stream)
    except (ValueError, StopIteration) as error:
        raise _explained(error, path, kind) from None


def _explained(error: Exception, path: StrPath, kind: str) -> RelRLError:
    token = r"<Token <[^>]*> (.+?) @(\d+):\d+>"
    if found := re.fullmatch(rf"Received unexpected token {token}\. (.*)", str(error)):
        return RelRLError(f"{path}:{found[2]}: unexpected {found[1]}. {found[3]}")
    reason = re.sub(token, r"line \2", str(error)) or "it ends too soon"
    return RelRLError(f"{path}: malformed {kind}: {reason}")


def _words(path: StrPath) -> Iterator[Word]:
    for number, line in enumerate(read_text(path).lower().split("\n"), start=1):
        place = f"{path}:{number}"
        for text in _WORD.findall(line.partition(";")[0]):
            yield _placed(text, place)


def _placed(text: str, place: str) -> Word:
    word = Word(text)
    word.place = place
    return word


def _definitions(words: Iterator[Word]) -> Iterator[list[Word]]:
    form: list[Word] = []
    unclosed: list[Word] = []
    for word in words:
        form.append(word)
        if word == "(":
            unclosed.append(word)
            if len(unclosed) > MAX_NESTING:
                raise error_at(word, f"brackets nest {MAX_NESTING} deep at most")
        elif not unclosed:
            raise error_at(word, f"unexpected {word[:40]!r} outside (define ...)")
        elif word == ")":
            unclosed.pop()
            if not unclosed:
                if form[1:3] != ["define", "("]:
                    raise error_at(form[0], f"unexpected ({form[1]} outside (define ...)")
                yield form
                form = []
    if unclosed:
        raise error_at(unclosed[-1], "this '(' is never closed")


def _tokens(form: list[Word]) -> Iterator[Any]:
    kinds = tokenizer.Category
    position = 0
    while position < len(form):
        word, ahead = form[position], form[position + 1 : position + 4]
        line = int(word.place.rpartition(":")[2])
        first = form[position - 1] == "("
        if word in _UNSUPPORTED and (word[0] == ":" or (first and "(" in ahead[:2])):
            raise unsupported(word, _UNSUPPORTED[word])
        if word == "at" and first and ahead[0][0].isdigit() and ahead[1] == "(":
            raise unsupported(word, "timed initial literals")
        if word == "(" and ahead[0] == ":requirements":
            # What a file uses is judged, not what it announces.
            position = form.index(")", position)  # type: ignore[arg-type]
        elif word == "(" and ahead[0] == "either":
            end = form.index(")", position)  # type: ignore[arg-type]
            types = _placed(" ".join(form[position + 2 : end]) or "either", word.place)
            yield tokenizer.Token(kinds.NAME, line, 0, types)
            position = end
        elif word == ")" and first and form[position - 2] == ":effect":
            yield tokenizer.Token(kinds.AND, line, 0, "and")
            yield tokenizer.Token(kinds.RBRACK, line, 0, word)
        elif word in ("(", ")"):
            yield tokenizer.Token(kinds.LBRACK if word == "(" else kinds.RBRACK, line, 0, word)
        elif word in _NAMES_UNLESS_FIRST and not first:
            yield tokenizer.Token(kinds.NAME, line, 0, word)
        else:
            try:
                yield tokenizer.parse_token(word, line, 0)
            except ValueError:
                raise error_at(word, f"{word!r} is not a PDDL keyword, name or number") from None
        position += 1
