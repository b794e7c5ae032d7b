"""The entry point of the `benchlab` command and of `python -m benchlab`."""

import gc
import sys


def main() -> None:
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    try:
        from benchlab._cli.main import main as run_command

        run_command()
    except KeyboardInterrupt:  # while the program was still loading
        sys.exit(130)
    finally:
        gc.freeze()  # nor is there any use in looking for garbage on the way out


if __name__ == "__main__":
    main()
