"""`exactnet query`"""

import argparse

from ..checker.questions import geometric_answer, value_of
from .options import add_context, given_of, scope_of
from .report import Report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("expression", help='such as "params(identity(d))"')
    add_context(parser)


def run(args: argparse.Namespace) -> Report:
    question = args.expression, given_of(args), args.timeout, scope_of(args)
    answer = geometric_answer(*question) or value_of(*question)
    return Report(answer.text, answer.data, answer.code)
