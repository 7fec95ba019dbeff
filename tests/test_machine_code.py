"""What the compiler made of the kernels."""

import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from fastml._kernels import native


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("objdump"), reason="needs x86-64 and objdump"
)
def test_no_mmx_register_is_used():
    """GCC may build a vector in one, after which the caller's x87 arithmetic gives NaN."""
    modules = sorted(Path(native.__file__).parent.glob("*.so"))
    code = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", *modules])
    assert b"%xmm0" in code
    assert not re.findall(rb"%mm[0-7]", code)
