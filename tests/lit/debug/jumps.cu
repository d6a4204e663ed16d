__global__ void skip(int* out) {
  int t = threadIdx.x;
  if (t >= 6) {
    return;
  }
  for (int i = 0; i < 4; ++i) {
    if (i == t) {
      continue;
    }
    out[t] += 010;
  }

  out[t] += 1;
}

// RUN: for target in sm_80 gfx1100; do %debug JUMP %s --target $target --block 8 --arg 'i32[8]' || exit 1; done
// JUMP> break 999
// JUMP: has no line 999
// JUMP> break 4
// JUMP> break 8 if t == 2
// JUMP> run
// JUMP> print t
// JUMP> continue
// JUMP> print t
// JUMP-DAG: ${{[12]}} = 6
// JUMP-DAG: ${{[12]}} = 2
// JUMP> break 12 if t == 5
// JUMP> delete 1 2
// JUMP> run
// JUMP: Line 12 has no code, so breakpoint 3 is at line 13
// JUMP> print/f out[t] / 010
// JUMP: = 4{{$}}
