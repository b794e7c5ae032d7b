"""The entry point of the `benchlab` command and of `python -m benchlab`."""

import sys


def main() -> None:
    try:
        from benchlab._cli.main import main as run_command

        run_command()
    except KeyboardInterrupt:  # while the program was still loading
        sys.exit(130)


if __name__ == "__main__":
    main()
