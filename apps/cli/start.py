"""The `geoanno` program. Without some dependencies not even `doctor` can load, so they are named here."""

import sys


def main() -> None:
    try:
        from apps.cli.main import main as run

        run()
    except ImportError:
        from geocore.requirements import CORE, declared, unmet

        if message := unmet(declared()[CORE]):
            sys.exit(f"Error: {message}")
        raise
