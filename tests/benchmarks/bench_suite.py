"""The bundled suite: with every proof searched, and then replayed from the cache."""

from measuring import EXACTNET, process, scratch


def main():
    print("| Process | CPU time | Peak memory | Exit code |\n|---|---|---|---|")
    with scratch():
        for words in (["check", "--no-cache"], ["check"]):
            seconds, megabytes, code = process([*EXACTNET, *words])
            row = f"{seconds:.0f} s | {megabytes:.0f} MB | {code}"
            print(f"| exactnet {' '.join(words)} | {row} |", flush=True)


if __name__ == "__main__":
    main()
