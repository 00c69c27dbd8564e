import gc
import sys


def main() -> int:
    if sys.argv[1:2] == ["hook"]:
        from isdlc.hook.entry import main as answer_event

        answer_event()
        return 0
    if sys.argv[1:] == ["mcp"]:
        from isdlc.mcp.server import main as serve

        serve()
        return 0
    gc.set_threshold(100_000)  # a large backlog makes many objects and no cycles
    from isdlc.cli.main import main as run_command

    return run_command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
