//! Each call prints in one piece, with all of `core::fmt`.
// RUN: lockstep run %s --target sm_80 --block 2 --arg f64=0.1 | FileCheck %s --match-full-lines
// RUN: lockstep run %s --target gfx1100 --block 2 --arg f64=0.1 | FileCheck %s --match-full-lines
#![no_std]

use lockstep::{kernel, print, println, thread};

#[derive(Debug)]
#[allow(dead_code)]
struct Point {
    x: i128,
    name: Option<&'static str>,
}

#[kernel]
fn show(tenth: f64) {
    let own = thread::index().x;
    // CHECK-DAG: 0: 0.30000000000000004 0.100 Point { x: -1, name: Some("%d é") }
    // CHECK-DAG: 1: 0.30000000000000004 0.100 Point { x: 0, name: Some("%d é") }
    let point = Point { x: own as i128 - 1, name: Some("%d é") };
    println!("{own}: {} {:.3} {point:?}", tenth + 0.2, tenth as f32);
    lockstep::barrier();
    if own == 0 {
        // CHECK: plain, and {{(x{250}){8}$}}
        print!("plain, ");
        println!("and {:x<2000}", "");
    }
}
