import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_docs_hold_the_table_of_checks(tmp_path):
    page = (ROOT / "docs" / "checks.md").read_text(encoding="utf-8")
    (copy := tmp_path / "checks.md").write_text(page, encoding="utf-8")
    subprocess.run([sys.executable, ROOT / "scripts" / "check_table.py", copy], check=True)
    assert copy.read_text(encoding="utf-8") == page, "run `make schemas`"
    assert "| `stream_parity` |" in page
