// What the lockstep crate's host side links to. lockstep replaces the contents of both sections.
static const char kImage[] __attribute__((section(".lockstep.rust_image"), aligned(16))) =
    "placeholder";
static const char kDriver[] __attribute__((section(".lockstep.rust_driver"))) = "placeholder";

#ifndef LINKAGE
#define LINKAGE
#endif

// The linker's complaint about this name is all that a project without the wrapper sees.
LINKAGE const char* lockstep_kernels_from_the_rustc_wrapper_lockstep_rustc(void) { return kImage; }
LINKAGE const char* lockstep_virtual_driver(void) { return kDriver; }
