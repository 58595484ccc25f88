import shutil
import subprocess
from pathlib import Path

import pytest

needs_browser = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")


def page_after(path, steps, folder):
    """The document, once Chromium has opened the page and run that script."""
    copy = Path(folder) / "stepped.html"
    copy.write_text(Path(path).read_text("utf-8") + f"<script>{steps}</script>", "utf-8")
    command = ["chromium", "--headless", "--no-sandbox", "--disable-background-networking", "--lang=en", "--dump-dom"]
    command += [f"--user-data-dir={folder}/profile", copy.as_uri()]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
