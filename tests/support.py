import subprocess
import sys
import textwrap


def run_python(*arguments, code=None, **options):
    """What a fresh interpreter prints. It must succeed."""
    command = [sys.executable, *(["-c", textwrap.dedent(code)] if code else []), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout
