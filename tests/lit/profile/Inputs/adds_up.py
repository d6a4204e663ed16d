"""Checks that a profile's launches, lines and instructions each add up to their kernel."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any


def total(parts: list[dict[str, Any]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for part in parts:
        estimates = part["estimates"]
        counts.update(part["counters"])
        counts.update(read=estimates["dram_read_bytes"], written=estimates["dram_write_bytes"])
        for level, cache in estimates["caches"].items():
            assert 0 <= cache["hits"] <= cache["accesses"], (level, cache)
            counts.update({f"{level} {name}": count for name, count in cache.items()})
    return +counts


report = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
assert report["version"] == 1 and report["kernels"]
for index, kernel in enumerate(report["kernels"]):
    whole = total([kernel])
    launches = [launch for launch in report["launches"] if launch["kernel_index"] == index]
    assert len(launches) == kernel["launches"]
    for parts in (launches, kernel["lines"], kernel["instructions"]):
        assert total(parts) == whole, (kernel["name"], total(parts), whole)
    kinds = ["integer", "float", "special", "matrix", "memory", "cross_lane", "control", "wait"]
    for split in (kinds, ["scalar", "vector"]):
        assert sum(whole[f"{kind}_instructions"] for kind in split) == whole["instructions"]
    assert whole["active_lanes"] + whole["idle_lanes"] <= (
        whole["vector_instructions"] * kernel["lanes"]
    )
    assert abs(sum(line["estimates"]["cost_share"] for line in kernel["lines"]) - 1) < 1e-9
