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

    exit_code = run_command(sys.argv[1:])
    gc.freeze()  # or the interpreter spends milliseconds collecting on its way out
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
