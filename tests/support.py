import os
import random
import subprocess
import sys
import textwrap

from hypothesis import settings

# For a property test that is also run under many parameters.
FEW_EXAMPLES = settings(max_examples=settings().max_examples // 8)


def run_python(*arguments, code=None, **options):
    """What a fresh interpreter prints. It must succeed."""
    command = [sys.executable, *(["-c", textwrap.dedent(code)] if code else []), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def damages(data, count):
    """Seeded changes to bytes: cut short, overwritten, or with a stretch removed or repeated.

    FASTML_EXAMPLES lengthens the run.
    """
    generator = random.Random(0)
    for _ in range(count * int(os.environ.get("FASTML_EXAMPLES", 150)) // 150):
        start = generator.randrange(len(data))
        end = start + generator.choice([1, 1, 2, 4, 20])
        odd = generator.choice(
            [generator.randbytes(end - start), b"\xff\xff\xff\x7f", *map(str.encode, "'\"{},\n-9")]
        )
        changes = [data[:start], data[:start] + data[end:], data[:end] + data[start:]]
        yield generator.choice([*changes, *[data[:start] + odd + data[start + len(odd) :]] * 3])
