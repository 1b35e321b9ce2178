import pytest

from exactnet.checker.running import check


@pytest.fixture
def proof_file(tmp_path):
    def write(text, name="paper.proof"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def checked(proof_file):
    """The results of a proof file, by name."""

    def run(text, *names, **options):
        options = {"jobs": 1, "instances": 0, "timeout": 5} | options
        return {
            result.name: result for result in check(proof_file(text), *names, **options).entries
        }

    return run
