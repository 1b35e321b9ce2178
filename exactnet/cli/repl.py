"""`exactnet repl`"""

import argparse
import io
import re
import sys
import traceback
from collections.abc import Iterator
from typing import Any

from ..checker.questions import Answer
from ..checker.session import COMMANDS, ENTRIES, Session, first_word, statements
from ..kernel.errors import Error
from ..language.calls import FORMS
from .options import add_timeout
from .report import CRASH, Report, printable

HELP = """\
EXPRESSION               its proved closed form or exact value: params(max_net(d))
RELATION                 its verdict: params(max_net(d)) <= 2d^3
given HYPOTHESES         add hypotheses for what follows: given d >= 1
let NAME = EXPRESSION    name an expression: let f = max_net(3)
define ..., theorem ...  an entry as in a proof file; an empty line ends it
load FILE.proof          check a proof file, and use its entries
load FILE as NAME        name the network of a .onnx, .nnet or .json file
pieces(f)                and regions, bounds, lipschitz, sup_error, equivalent: exact geometry
save FILE.proof          save the definitions and verdicts so far as a proof file
context, forget, undo    show what is known; drop the hypotheses; take back the last change
timeout SECONDS          set the time limit
help NAME                show a definition or theorem
quit                     leave, as does Ctrl-D; Ctrl-C stops only the current line"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_timeout(parser, 10, " for each line")


def run(args: argparse.Namespace) -> Report:
    session, results = Session(args.timeout), []
    for statement in _typed(session) if sys.stdin.isatty() else _piped():
        if statement.strip() in ("quit", "exit", "quit()", "exit()"):
            break
        answer = _answer(session, statement)
        results.append({"input": statement, **answer.data})
        if not args.json:
            print(printable(answer.text), flush=True)
    crashed = any(result.get("status") == "crash" for result in results)
    return Report("", {"results": results}, CRASH if crashed else 0)


def _answer(session: Session, statement: str) -> Answer:
    try:
        if first_word(statement) == "help" or statement.strip() == "?":
            text = _help(session, statement.split()[1:])
            return Answer(text, {"status": "ok", "message": text})
        return session.execute(statement)
    except Error as error:
        return Answer(f"error: {error}", {"status": "error", "error": str(error)})
    except KeyboardInterrupt:
        return Answer("interrupted; nothing is lost", {"status": "interrupted"})
    except Exception as error:
        traceback.print_exc()
        text = "exactnet crashed on this line. This is a bug in exactnet; nothing is lost."
        return Answer(text, {"status": "crash", "error": repr(error)})


def _help(session: Session, words: list[str]) -> str:
    found = {entry.key: entry for entry in session.scope.entries() if entry.name in words}
    # The comments after an entry belong to the next one.
    texts = [re.sub(r"(\n(#.*|\s*))*\Z", "", entry.text) for entry in found.values()]
    if words and not texts and words[0] not in (*COMMANDS, *ENTRIES, *FORMS):
        raise Error(f"no definition or theorem is named {words[0]}")
    return "\n".join(texts) or HELP


def _piped() -> Iterator[str]:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)
    return statements(sys.stdin)


def _typed(session: Session) -> Iterator[str]:
    prompt = _prompt(session)
    print("exactnet: type an expression or a relation, `help`, or `quit`.")
    while True:
        try:
            yield from statements(prompt.prompt().split("\n"))
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


def _prompt(session: Session) -> Any:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import WordCompleter
    from prompt_toolkit.history import FileHistory, InMemoryHistory
    from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

    from ..geometry import QUESTIONS
    from ..prover.cache import writable_folder

    keys = KeyBindings()

    @keys.add("enter")
    def finish_or_continue(event: KeyPressEvent) -> None:
        if _is_complete(event.current_buffer.text):
            event.current_buffer.validate_and_handle()
        else:
            event.current_buffer.newline()
            if not event.current_buffer.document.current_line:
                event.current_buffer.insert_text("  ")

    words = {*COMMANDS, *ENTRIES, *FORMS, *QUESTIONS, "help", "quit", "show", "refute"}
    folder = writable_folder()
    return PromptSession(
        "> ",
        multiline=True,
        key_bindings=keys,
        history=InMemoryHistory() if folder is None else FileHistory(folder / "history"),
        completer=WordCompleter(
            lambda: sorted({*words, *session.scope.names()}), pattern=re.compile(r"[^\W\d]\w*|\W")
        ),
        complete_while_typing=False,
    )


def _is_complete(text: str) -> bool:
    """An entry of several lines ends with an empty one."""
    first, *more = text.split("\n")
    if first_word(first) not in ENTRIES:
        return True
    if more:
        return not more[-1].strip()
    return re.search(r"\b(show|refute)\b|(?<![<>=!])=(?!=)\s*\S", first) is not None
