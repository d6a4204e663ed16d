//! A panic stops the launch, and reports the message that it has on the host, and its line.
// RUN: lockstep build %s --target sm_80 -o %t.ptx
// RUN: lockstep build %s --target gfx1100 -o %t.hsaco
// RUN: for module in %t.ptx %t.hsaco; do for engine in interpreter jit-only; do \
// RUN:   for case in 0 1 2 3 4 5 6 7 8; do %status 1 lockstep run $module --engine $engine \
// RUN:     --block 8 --arg u32=$case --arg 'u32[4]' --arg u64=4 2>&1 || exit; \
// RUN:   done | FileCheck %s --implicit-check-not='arg 1' || exit; done; done
#![no_std]

use lockstep::{kernel, thread};

#[kernel]
fn fail(case: u32, values: &[u32]) {
    let own = thread::index().x;
    if own != 5 {
        return;
    }
    let zero = values[0];
    match case {
        // CHECK: panics.rs:[[@LINE+1]]: panicked: {{.*}} thread: [5,0,0] {{.*}}index out of bounds: the len is 4 but the index is 5
        0 => _ = core::hint::black_box(values[own]),
        // CHECK: panics.rs:[[@LINE+1]]: {{.*}}range end index 5 out of range for slice of length 4
        1 => _ = core::hint::black_box(&values[1..own]),
        // CHECK: panics.rs:[[@LINE+1]]: {{.*}}attempt to divide by zero
        2 => _ = core::hint::black_box(case / zero),
        // CHECK: panics.rs:[[@LINE+1]]: {{.*}}called `Option::unwrap()` on a `None` value
        3 => _ = values.get(own).unwrap(),
        // CHECK: panics.rs:[[@LINE+1]]: {{.*}}too large: TryFromIntError(
        4 => _ = u8::try_from(own * 100).expect("too large"),
        // CHECK: panics.rs:[[@LINE+1]]: {{.*}}100%s of thread 0x05
        5 => panic!("100%s of thread {own:#04x}"),
        // CHECK:      panics.rs:[[@LINE+3]]: {{.*}}assertion `left == right` failed: in case 6
        // CHECK-NEXT:   left: Some(0)
        // CHECK-NEXT:  right: None
        6 => assert_eq!(values.first(), None, "in case {case}"),
        // CHECK: panics.rs:[[@LINE+1]]: {{.*}}{{source slice length|copy_from_slice}}
        7 => core::hint::black_box(&mut [0; 8][..own]).copy_from_slice(values),
        // CHECK: panics.rs:[[@LINE+1]]: {{.*}}internal error: entered unreachable code
        _ => unreachable!(),
    }
}
