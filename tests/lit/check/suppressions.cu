// No name excuses a kernel, but a file of suppressions does.
// RUN: rm -rf %t && mkdir -p %t && cd %t
// RUN: %status 1 lockstep check %s 2>&1 | FileCheck %s --check-prefix=ALL
// ALL: check found 2 problems{{$}}

// RUN: printf '\357\273\277# known\r\nrace kernel=thrust::scatter message="* another lane*"\r\n' > race
// RUN: %status 1 lockstep check %s --suppressions race --json one.json 2>&1 | FileCheck %s --check-prefix=ONE
// RUN: grep '"suppressed": 1' one.json
// ONE-NOT: [race]
// ONE: check found 1 problem; suppressions hid 1 finding

// RUN: echo '* at=suppressions.cu:32  # the read' > line
// RUN: env LOCKSTEP_SUPPRESSIONS=race:line lockstep check %s 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: check found nothing; suppressions hid 2 findings

// RUN: printf '\nrace file=x\n' > wrong
// RUN: %status 2 lockstep check %s --suppressions wrong 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: wrong:2: error: expected kernel=, at=, in= or message=, and found 'file'
// RUN: echo 'races' > wrong
// RUN: %status 2 lockstep check %s --suppressions wrong 2>&1 | FileCheck %s --check-prefix=KIND
// KIND: wrong:1: error: 'races' is no kind of finding
// RUN: echo 'race message="a' > wrong
// RUN: %status 2 lockstep check %s --suppressions wrong 2>&1 | FileCheck %s --check-prefix=QUOTE
// QUOTE: needs a closing quotation mark
#include "Inputs/buffers.h"

namespace thrust {
__global__ void scatter(int* out) { *out = threadIdx.x; }

__global__ void gather(int* out) {
  __shared__ int tile[32];
  *out = tile[*out] + 1;
}
}  // namespace thrust

int main() {
  thrust::scatter<<<1, 32>>>(fresh());
  thrust::gather<<<1, 1>>>(zeroed());
  return finish();
}
