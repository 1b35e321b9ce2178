"""`python -m exactnet.prover.ship` packs the library's proofs, after a change to the library."""

from ..language import library
from . import cache
from .lemmas import cache_key, lemma_of


def main() -> None:
    records = {}
    for entry in [entry for module in library() for entry in module.entries]:
        if entry.kind == "theorem":
            lemma = lemma_of(entry)
            uses = sorted(used.name for used in lemma.uses)
            records[cache_key(entry)] = {"uses": uses, "proof": lemma.proof}
    cache.ship(records)
    print(f"{len(records)} proofs are in {cache.SHIPPED}")


if __name__ == "__main__":
    main()
