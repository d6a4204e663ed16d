//! `check` and `profile` name the user's line, also for an access inside `core` or the crate.
// RUN: for target in sm_80 gfx1100; do \
// RUN:   %status 1 lockstep check %s --target $target --block 32,2 --arg 'u32[32]' --json %t.json && \
// RUN:   FileCheck %s --input-file %t.json || exit; done
// RUN: lockstep profile %s --block 32 --arg 'u32[32]' 2>&1 | FileCheck %s --check-prefix=PROFILE
#![no_std]

use lockstep::{kernel, shared, thread};

#[kernel]
unsafe fn racy(out: *mut u32) {
    let (values, own) = (unsafe { shared!([u32; 2048]) }, thread::index());
    // CHECK-DAG: "kind": "race"
    // CHECK-DAG: "line": [[@LINE+2]]
    // PROFILE: source_lines.rs:[[@LINE+1]]
    values[32 * own.x..][..1].fill(own.y as u32);
    lockstep::barrier();
    // CHECK-DAG: "kind": "out-of-bounds"
    // CHECK-DAG: "line": [[@LINE+1]]
    unsafe { out.add(32 * own.y + own.x).write(values[32 * (31 - own.x)]) };
}
