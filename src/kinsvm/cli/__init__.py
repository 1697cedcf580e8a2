"""The command: each module parses arguments, calls the library and prints."""


def main() -> None:
    """Run the `kinsvm` command."""
    import io
    import sys

    from kinsvm.cli.app import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a name that the locale cannot spell is no fault
            stream.reconfigure(errors="backslashreplace")
    app(prog_name="kinsvm")
