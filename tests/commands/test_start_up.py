import subprocess
import sys

SCRIPT = """
import importlib, sys
from jaxemb.commands.main import _COMMANDS
for module, _ in _COMMANDS.values():
    importlib.import_module(module)
    assert "jax" not in sys.modules, module
"""


def test_no_command_waits_for_jax_before_it_reads_its_flags():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
