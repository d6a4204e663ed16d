//! Compiles the kernels with the `lockstep` on PATH, and links them into the program.

use std::{env, process::Command};

fn main() {
    let object = env::var("OUT_DIR").expect("Cargo sets this") + "/kernels.o";
    let mut lockstep = Command::new("lockstep");
    lockstep.args(["build", "src/kernels.rs", "--emit", "obj", "-o", &object]);
    if let Ok(target) = env::var("LOCKSTEP_TARGET") {
        lockstep.args(["--target", &target]);
    }
    // Both sides must lay out the kernels' arguments alike, so they use the same compiler.
    lockstep.env("LOCKSTEP_RUSTC", env::var("RUSTC").expect("Cargo sets this"));
    let status = lockstep.status().expect("cannot run lockstep; is it on PATH?");
    assert!(status.success(), "the kernels do not compile");

    println!("cargo::rustc-link-arg={object}");
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-env-changed=LOCKSTEP_TARGET");
}
