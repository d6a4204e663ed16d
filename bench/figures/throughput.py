"""How fast kernels run once they are compiled."""

from collections.abc import Iterator

from .timing import Bench, Figure, fastest, mean_ratio, print_table, ratios

COMPUTE_BOUND = ["sgemm_tiled", "nbody", "mandelbrot", "attention", "lennard_jones"]
CHECK_SCALE = 0.05
OCLGRIND_SCALE = 0.002
INTERPRETER_SCALE = 0.05
PEERS_ON_AVX2 = {
    "CL_CONFIG_CPU_TARGET_ARCH": "core-avx2",
    "POCL_KERNELLIB_NAME": "avx2",
    "POCL_LLVM_CPU_NAME": "haswell",
}


def opencl(bench: Bench) -> Iterator[Figure]:
    times = bench.alternate(
        {
            "PTX": lambda: bench.ours(*bench.kernels),
            "RDNA3": lambda: bench.ours(*bench.kernels, target="gfx1100"),
            "Intel": lambda: bench.peer("intel", *bench.kernels),
            "PoCL": lambda: bench.peer("pocl", *bench.kernels),
        }
    )
    print_table("Milliseconds", times)
    ours, best = times["PTX"], fastest([times["Intel"], times["PoCL"]])
    worst, ratio = min(ratios(best, ours).items(), key=lambda item: item[1])
    yield Figure("PTX against the faster of Intel and PoCL", mean_ratio(best, ours), at_least=2.25)
    yield Figure(f"The same for the worst kernel, {worst}", ratio, at_least=1)
    yield Figure("PTX against Intel", mean_ratio(times["Intel"], ours))
    yield Figure("PTX against PoCL", mean_ratio(times["PoCL"], ours), at_least=2)
    ours = times["RDNA3"]
    yield Figure("RDNA3 against the faster of the two", mean_ratio(best, ours), at_least=1.8)
    worst, ratio = min(ratios(best, ours).items(), key=lambda item: item[1])
    yield Figure(f"The same for the worst kernel, {worst}", ratio, at_least=0.7)
    yield Figure("RDNA3 against PoCL", mean_ratio(times["PoCL"], ours), at_least=1.5)


def avx2(bench: Bench) -> Iterator[Figure]:
    times = bench.alternate(
        {
            "PTX": lambda: bench.ours(*bench.kernels, simd="avx2", engine="jit"),
            "Intel": lambda: bench.peer("intel", *bench.kernels, env=PEERS_ON_AVX2),
            "PoCL": lambda: bench.peer("pocl", *bench.kernels, env=PEERS_ON_AVX2),
        }
    )
    print_table("Milliseconds on AVX2", times)
    ours, best = times["PTX"], fastest([times["Intel"], times["PoCL"]])
    worst, ratio = min(ratios(best, ours).items(), key=lambda item: item[1])
    yield Figure("PTX against the faster of the two, on AVX2", mean_ratio(best, ours), at_least=2)
    yield Figure(f"The same for the worst kernel, {worst}", ratio, at_least=0.8)


def native(bench: Bench) -> Iterator[Figure]:
    names = list(bench.peer("native", 0.01))
    times = bench.alternate(
        {"PTX": lambda: bench.ours(*names), "By hand": lambda: bench.peer("native")}
    )
    print_table("Milliseconds", times)
    yield Figure("PTX against hand-vectorised code", mean_ratio(times["By hand"], times["PTX"]))


def interpreter(bench: Bench) -> Iterator[Figure]:
    ours = bench.ours(OCLGRIND_SCALE, *bench.kernels, engine="interpreter")
    theirs = bench.peer("oclgrind", OCLGRIND_SCALE, *bench.kernels)
    yield Figure("The interpreter against Oclgrind", mean_ratio(theirs, ours), at_least=200)


def check(bench: Bench) -> Iterator[Figure]:
    ours = bench.under("check", OCLGRIND_SCALE, *bench.kernels)
    theirs = bench.peer("oclgrind-races", OCLGRIND_SCALE, *bench.kernels)
    yield Figure("check against Oclgrind's race detector", mean_ratio(theirs, ours), at_least=300)
    arguments = [str(CHECK_SCALE), *bench.kernels]
    times = bench.alternate(
        {"check": lambda: bench.under("check", *arguments), "run": lambda: bench.ours(*arguments)}
    )
    yield Figure("Time of check against run", mean_ratio(times["check"], times["run"]), at_most=50)


def profile(bench: Bench) -> Iterator[Figure]:
    arguments = [str(INTERPRETER_SCALE), *bench.kernels]
    times = bench.alternate(
        {
            "profile": lambda: bench.under("profile", *arguments),
            "plain": lambda: bench.ours(*arguments, engine="interpreter"),
        }
    )
    cost = mean_ratio(times["profile"], times["plain"])
    yield Figure("Time of profile against the interpreter", cost, at_most=5)


def workers(bench: Bench) -> Iterator[Figure]:
    times = bench.alternate(
        {
            "one": lambda: bench.ours(*COMPUTE_BOUND, engine="jit", threads="1"),
            "two": lambda: bench.ours(*COMPUTE_BOUND, engine="jit", threads="2"),
        }
    )
    yield Figure("Two workers against one", mean_ratio(times["one"], times["two"]), at_least=1.8)
