// The faults of llc 22, and the way around each. tests/lit/compiler/llc_faults/NAME.* shows one.
//
//   OPTION(name, vendors, option)   llc gets this option.
//   PASS(name, vendors, function)   It edits the optimised IR; see optimizer/llc_faults/.
//   AROUND(name, vendors, before, after)  For a fault of LLVM's optimiser: they run around that.
//   MIDWAY(name, vendors, function) The same, where llc is about to structure control flow.
//   STEP(name, vendors)             The code that runs llc or the optimiser asks for it by name.

#ifndef OPTION
#define OPTION(...)
#endif
#ifndef PASS
#define PASS(...)
#endif
#ifndef AROUND
#define AROUND(...)
#endif
#ifndef MIDWAY
#define MIDWAY(...)
#endif
#ifndef STEP
#define STEP(...)
#endif

// A large integer that becomes a half, and then a float, no longer overflows to infinity.
AROUND(overflowing_halves, Both, fenceConversionsToHalf, removeFences)
// The optimiser's inference of address spaces crashes on a choice among null pointers alone.
STEP(null_choices, Both)

// Straight-line strength reduction takes the extension of a narrow difference for the difference of
// the extensions, and so computes wrong addresses. A counter is its only switch.
OPTION(extended_indices, Both, "-debug-counter=slsr-counter=2147483647")
// A constant is pulled out of an index that is cut short and extended again, so it no longer wraps.
PASS(wrapping_indices, Both, hideTruncatedIndices)
// So it is out of a narrow sum, since the index of an `inbounds` address is taken to be positive.
PASS(negative_indices, Both, allowNegativeIndices)
// A choice between two floats becomes their minimum or maximum, which picks the other zero.
PASS(chosen_zeros, Both, keepChoicesBetweenZeros)

// Variables whose initial values name one another are refused.
PASS(cyclic_variables, Nvidia, declareCyclicVariablesAhead)
// A variable that is a bit field on its own gets a type that PTX lacks, such as .u24.
PASS(odd_variables, Nvidia, widenOddVariables)
// A copy of an aligned structure is made in halves, which have bank conflicts and need not fault.
PASS(split_copies, Nvidia, widenCopies)

// A 24-bit product ignores its operands' top bytes, so these are left with stray bits. Then the
// product is merged with an addition into an instruction that does read them.
OPTION(stray_top_byte, Amd, "-amdgpu-codegenprepare-mul24=false")
// A comparison in a loop is reused after it, for lanes that had left before the last trip. So
// code with loops goes without machine CSE.
STEP(merged_comparisons, Amd)
// Bytes that an arithmetic shift has filled with the sign are packed as if they came from its
// operand.
PASS(sign_bytes, Amd, hideShiftedSigns)
// An `or` with a register of all ones gives its other operand.
PASS(words_of_ones, Amd, hideWordsOfOnes)
// A product that is rounded to a half becomes v_fma_mix with +0 added, which loses a zero's sign.
PASS(half_products, Amd, fenceRoundingToHalf)
// A branch to two entries of one cycle always takes the same one.
PASS(several_loop_entries, Amd, giveCyclesOneEntry)
// Code after a trap that ends its block is left unfinished.
PASS(code_after_trap, Amd, padTraps)
// Without optimisation, a 64-bit byte swap loses bits.
PASS(byte_swaps, Amd, splitByteSwaps)
// The wait for a store is dropped where it reaches a barrier around a loop.
PASS(barrier_waits, Amd, waitForStoresInLoops)
// Structuring makes two loops of one with several ways back or in, and misses what lanes that left
// the inner one earlier had computed.
MIDWAY(shared_loop_headers, Amd, giveLoopsOneWayBack)
// Structuring moves a free instruction out of an `else`, and its value replaces those of other
// paths.
MIDWAY(hoisted_values, Amd, separateElseBlocks)

// Some loops over small arrays of bytes crash it. It runs again at -O1, with a warning.
STEP(crashes, Both)

#undef OPTION
#undef PASS
#undef AROUND
#undef MIDWAY
#undef STEP
