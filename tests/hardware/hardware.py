"""Prepares the recording of a real GPU, and compares recordings with the virtual one."""

import argparse
import json
import lzma
import shutil
import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any

import contents
import kernels

Recording = dict[str, Any]
RECORDINGS = contents.HERE / "recordings"
INSTRUCTION = "instruction "


def read(file: Path) -> Recording:
    try:
        recording = json.loads(lzma.decompress(file.read_bytes()))
    except (OSError, lzma.LZMAError, ValueError) as error:
        sys.exit(f"cannot read the recording {file}: {error}")
    if recording.get("format") != 1:
        sys.exit(f"{file} is in a format that this version does not know")
    return recording


def digest(result: str) -> str:
    return f"crc {zlib.crc32(result.encode()):08x}" if result.startswith("0x") else result


def is_approximate(key: str) -> bool:
    return key.startswith(INSTRUCTION) and (".approx" in key or ".full" in key)


def replay(recording: Recording, lockstep: Path) -> dict[str, str]:
    """The virtual GPU's results, with the programs built by lockstep's compiler."""
    keys, target = recording["results"], recording["device"]["target"]
    forms = [key.removeprefix(INSTRUCTION) for key in keys if key.startswith(INSTRUCTION)]
    has_programs = any(key.startswith("program ") for key in keys)
    with tempfile.TemporaryDirectory() as scratch:
        kit, output = Path(scratch) / "kit", Path(scratch) / "output"
        contents.write_kit(kit, forms, contents.PROGRAMS if has_programs else {})
        record = [sys.executable, "-B", kit / "record.py", output]
        record += ["--nvcc", lockstep.with_name("lockstep-nvcc")]
        run = [lockstep, "run", "--engine", "interpreter", "--target", target, "--"]
        subprocess.run([*run, *record], check=True, stdout=subprocess.DEVNULL)
        ours = read(output)
        if ours["inputs"] != recording["inputs"]:
            sys.exit("the recording was made with other inputs than those of kernels.py")
        for source in {key.split()[1] for key in keys if key.startswith("counter ")}:
            profile = [lockstep, "profile", kit / source, "--target", target, "--json", output]
            subprocess.run(profile, check=True, capture_output=True)
            counters = json.loads(output.read_text())["launches"][0]["counters"]
            ours["results"] |= {f"counter {source} {n}": str(v) for n, v in counters.items()}
    return ours["results"]


def explain(key: str, theirs: str, ours: str, inputs: bytes) -> str:
    """For an instruction whose values were kept, the first lane that differs."""
    if not (theirs.startswith("0x") and ours.startswith("0x")):
        return f"recorded {theirs}, here {digest(ours)}"
    kernel = kernels.kernel_for(key.removeprefix(INSTRUCTION), "k")

    def lanes(text: str) -> list[tuple[int, ...]]:
        data, rows = bytes.fromhex(text[2:]), []
        for size in kernel.result_bytes:
            rows.append(struct.unpack_from(f"<{kernels.LANES}{' BH I   Q'[size]}", data))
            data = data[size * kernels.LANES :]
        return list(zip(*rows, strict=True))

    recorded, here = lanes(theirs), lanes(ours)
    differing = [lane for lane in range(kernels.LANES) if recorded[lane] != here[lane]]
    lane = differing[0]
    sources = [
        struct.unpack_from("<Q", inputs, 8 * (row * kernels.LANES + lane))[0]
        for row, _ in kernel.inputs
    ]
    given, wanted, got = (" ".join(map(hex, x)) for x in (sources, recorded[lane], here[lane]))
    return f"{len(differing)} lanes; from {given}, recorded {wanted}, here {got}"


def compare(file: Path, lockstep: Path) -> int:
    """Prints the differences, and counts those that NAME.open beside the recording does not list."""
    recording = read(file)
    ours, inputs = replay(recording, lockstep), kernels.inputs()
    listed = file.with_name(file.name.split(".")[0] + ".open")
    known = set(listed.read_text().splitlines()) if listed.exists() else set()
    counts = dict.fromkeys(("agree", "differ", "open", "approximate", "stale"), 0)
    for key, theirs in recording["results"].items():
        if key not in ours:
            verdict = "stale"
        elif theirs in (ours[key], digest(ours[key])):
            verdict = "agree"
        else:
            verdict = "open" if key in known else "approximate" if is_approximate(key) else "differ"
            print(f"{verdict}: {key}\n  {explain(key, theirs, ours[key], inputs)}")
        counts[verdict] += 1
    print(f"{recording['device']['name']}:", ", ".join(f"{n} {k}" for k, n in counts.items()))
    return counts["differ"]


def keep(file: Path, folder: Path) -> None:
    recording = read(file)
    recording["results"] = {key: digest(result) for key, result in recording["results"].items()}
    kept = folder / f"{recording['device']['name'].lower().replace(' ', '-')}.json.xz"
    kept.write_bytes(lzma.compress(json.dumps(recording, indent=0).encode()))
    print(kept)


def write(folder: Path, forms: list[str] | None) -> None:
    if folder.exists() and any(folder.iterdir()) and not (folder / "record.py").exists():
        sys.exit(f"{folder} holds other files; name a new folder")
    if recordings := list(folder.glob("*.xz")):
        sys.exit(f"{recordings[0]} would be lost; move it first")
    with tempfile.TemporaryDirectory() as scratch:
        chosen = forms or contents.valid_forms(Path(scratch) / "forms.ptx")
    shutil.rmtree(folder, ignore_errors=True)
    contents.write_kit(folder, chosen, {} if forms else contents.PROGRAMS)
    print(f"Copy {folder} to a machine with an NVIDIA GPU, and run: python3 record.py")


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev hardware", description=__doc__)
    parser.add_argument("--lockstep", default="lockstep")
    parser.set_defaults(folder=contents.ROOT / "build/hardware", form=None)
    commands = parser.add_subparsers(dest="command")
    writing = commands.add_parser("write", help="write the folder that records; the default")
    writing.add_argument("folder", nargs="?", type=Path, default=parser.get_default("folder"))
    writing.add_argument("--form", action="append", help="only this instruction, and no programs")
    comparing = commands.add_parser("compare", help="compare with the virtual GPU")
    comparing.add_argument("files", nargs="*", type=Path, help="by default, those that are kept")
    keeping = commands.add_parser("keep", help="store a small copy, for the tests to replay")
    keeping.add_argument("file", type=Path)
    keeping.add_argument("folder", nargs="?", type=Path, default=RECORDINGS)
    options = parser.parse_args()

    if options.command == "compare":
        lockstep = Path(shutil.which(options.lockstep) or sys.exit("lockstep is not built"))
        files = options.files or sorted(RECORDINGS.glob("*.json.xz"))
        print(f"{len(files)} recordings")
        return int(sum(compare(file, lockstep) for file in files) != 0)
    keep(options.file, options.folder) if options.command == "keep" else write(
        options.folder, options.form
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
