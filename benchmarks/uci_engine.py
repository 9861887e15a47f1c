"""A chess engine for fastchess that never thinks. Its knights hop out and home, to a quick draw."""

import sys

HOPS = ("b1c3", "b8c6", "c3b1", "c6b8")
GREETINGS = {"uci": "id name hopper\nid author arena\nuciok\n", "isready": "readyok\n"}


def main() -> None:
    hop = HOPS[0]
    for line in sys.stdin:
        command, *details = line.split() or [""]
        if command == "quit":
            return
        if command == "position":  # "startpos", then "moves" and each move so far
            hop = HOPS[len(details[2:]) % len(HOPS)]
        elif command == "go":
            sys.stdout.write(f"info depth 1 score cp 0 pv {hop}\nbestmove {hop}\n")
            sys.stdout.flush()
        elif command in GREETINGS:
            sys.stdout.write(GREETINGS[command])
            sys.stdout.flush()


if __name__ == "__main__":
    main()
