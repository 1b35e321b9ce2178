"""Making a counterexample as simple as it can be made."""

from collections.abc import Callable, Iterator
from itertools import combinations, islice
from random import Random

from flint import fmpq

from ...evaluation.reals import Number, Real
from .domains import complexity, convergents, rational, tidy
from .problem import Problem
from .samples import Genes, Key, kind
from .solving import repaired

LONG = 10**24  # past this, a power of ten reads better than the least value


def cost(genes: Genes) -> int:
    return sum(
        [1 + complexity(x).bit_length() * 64 + min(complexity(x), 63) for x in genes.values()]
    )


class Shrinker:
    """`genes` is a counterexample at every moment, so the work can be cut short."""

    def __init__(self, problem: Problem, genes: Genes) -> None:
        self.problem, self.genes, self.random = problem, genes, Random(0)

    def run(self) -> None:
        for _ in range(12):
            before = self.genes
            self._round_together()
            for group in self._groups():
                self._simplify(group)
            for key in list(self.genes):
                self._simplify([key])
            if self.genes == before:
                for pair in islice(combinations(list(self.genes), 2), 30):
                    self._lower_together(pair)
                for key in [key for key in self.genes if len(key) == 1][:6]:
                    self._start_again(key)
            if self.genes == before:
                return

    def _groups(self) -> Iterator[list[Key]]:
        """The numbers of one kind, and those of one value."""
        groups: dict[object, list[Key]] = {}
        for key, x in self.genes.items():
            groups.setdefault(kind(key), []).append(key)
            groups.setdefault(x, []).append(key)
        return (group for group in groups.values() if len(group) > 1)

    def _attempt(self, changes: Genes) -> bool:
        if any(x not in self.problem.space.domain(key) for key, x in changes.items()):
            return False
        with self.problem.generously():
            point = repaired(self.problem, {**self.genes, **changes}, self.random, changes)
        if point.miss is not None or cost(point.genes) > cost(self.genes):
            return False
        self.genes = point.genes
        return True

    def _start_again(self, key: Key) -> None:
        """Give one number its simplest value, and look for others that go with it."""
        domain = self.problem.space.domain
        if key not in self.genes or complexity(self.genes[key]) < 20 or len(self.genes) == 1:
            return
        for value in domain(key).simple[:2]:
            genes = {**self.genes, key: value}
            solved = repaired(self.problem, genes, self.random, [key], further=True)
            if solved.miss is None and self._attempt(solved.genes):
                return
            for _ in range(15):
                other = self.random.choice([other for other in genes if other != key])
                if self._attempt({key: value, other: domain(other).wide(self.random, 8)}):
                    return

    def _round_together(self) -> None:
        """In a narrow valley no number can be rounded alone."""
        fractions = {key: rational(x) for key, x in self.genes.items() if type(x) is not int}
        for unit in (1, 2, 3, 4, 6, 10, 100, 1000) if len(fractions) > 1 else ():
            rounded = {k: (x * unit + fmpq(1, 2)).floor() for k, x in fractions.items()}
            if self._attempt({key: tidy(fmpq(n, unit)) for key, n in rounded.items()}):
                return

    def _lower_together(self, keys: tuple[Key, ...]) -> None:
        for halve in (True, False):
            while all(type(self.genes.get(key)) is int and self.genes[key] > 0 for key in keys):
                if not self._attempt(
                    {k: self.genes[k] // 2 if halve else self.genes[k] - 1 for k in keys}
                ):
                    break

    def _simplify(self, keys: list[Key]) -> None:
        keys = [key for key in keys if key in self.genes]
        if not keys:
            return
        x = max([self.genes[key] for key in keys], key=complexity)

        def works(value: Number) -> bool:
            return self._attempt(dict.fromkeys(keys, tidy(value)))

        domain = self.problem.space.domain(keys[0])
        simpler = domain.simple + list(islice(convergents(x), 0 if type(x) is int else 300))
        for value in dict.fromkeys(simpler):
            if complexity(value) < complexity(x) and works(value):
                x = value
                break
        if type(x) is Real or x in domain.simple:
            return
        side = 1 if x > 0 else -1
        if type(x) is int:
            _least(abs(x), lambda n: works(side * n))
        elif abs(x.p) == 1:
            _least(int(x.q), lambda n: works(fmpq(side, n)))
        elif abs((whole := (x + fmpq(1, 2)).floor()) - x).p == 1:
            _least(int(x.q), lambda n: works(whole + fmpq(1 if x > whole else -1, n)))


def _least(known: int, works: Callable[[int], bool]) -> None:
    """Bisect below a positive value that works: first its number of digits, then the value."""
    low, high = -1, known.bit_length() * 30103 // 100_000 + 1
    while high - low > 1:
        middle = (low + high) // 2
        if 10**middle < known and works(10**middle):
            high, known = middle, 10**middle
        else:
            low = middle
    if known > LONG:
        return
    low = 10**low if low >= 0 and 10**low < known else known // 10
    if known - low <= 100:
        any(works(n) for n in range(max(1, known // 10), known))
        return
    while known - low > 1:
        middle = (low + known) // 2
        low, known = (low, middle) if works(middle) else (middle, known)
