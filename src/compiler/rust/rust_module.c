// What the lockstep crate's host side links to. lockstep replaces the contents of both sections.
static const char kImage[] __attribute__((section(".lockstep.rust_image"), aligned(16))) =
    "placeholder";
static const char kDriver[] __attribute__((section(".lockstep.rust_driver"))) = "placeholder";

const char* lockstep_module_image(void) { return kImage; }
const char* lockstep_virtual_driver(void) { return kDriver; }
