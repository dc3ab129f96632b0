import shutil
import subprocess

import pytest

from tests.conftest import ROOT


def test_the_browser_codes_own_unit_tests_pass():
    if not shutil.which("npm") or not (ROOT / "frontend" / "node_modules").is_dir():
        pytest.skip("needs Node 20 (nodejs.org), and then: npm --prefix frontend ci")
    done = subprocess.run(["npm", "test"], cwd=ROOT / "frontend", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
