"""usage: browse.py PAGE.html

Opens a report in headless Chromium, prints what tour.js saw there, and leaves PAGE.png. Fails if
the page logs anything, which it would on a script's error or on any attempt to fetch."""

import html
import re
import subprocess
import sys
import tempfile
from pathlib import Path

BLANK_SCREENSHOT_BYTES = 20_000


def chromium(page: Path, action: str) -> str:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # Chromium's sandbox refuses to run as root, as tests in a container do.
        flags = ["--no-sandbox", "--disable-gpu", "--enable-logging=stderr"]
        flags += [f"--user-data-dir={profile}", "--window-size=1440,1000", action]
        command = ["chromium-headless-shell", *flags, page.resolve().as_uri()]
        run = subprocess.run(command, check=True, capture_output=True, text=True, timeout=600)
    if logged := [line for line in run.stderr.splitlines() if "CONSOLE" in line]:
        sys.exit("\n".join(logged))
    return run.stdout


def main() -> None:
    page = Path(sys.argv[1])
    picture = page.with_suffix(".png")
    chromium(page, f"--screenshot={picture}")
    if picture.stat().st_size < BLANK_SCREENSHOT_BYTES:
        sys.exit(f"{picture} shows next to nothing")
    toured = page.with_suffix(".tour.html")
    tour = Path(__file__).with_name("tour.js").read_bytes()
    toured.write_bytes(page.read_bytes() + b"<script>" + tour + b"</script>")
    (seen,) = re.findall(r'<pre id="seen">(.*?)</pre>', chromium(toured, "--dump-dom"), re.DOTALL)
    print(html.unescape(seen))


main()
