// Every wave IR operation: OPCODE(Name, "text", operand count or kAny, class).
//
// Class Pure: each lane's result follows from that lane's operands. It is computed in all lanes,
// active or not, cannot fail, and is per wave when all the operands are.

// ---- Sources. `immediate` holds the bits, the Special, or the index of a module's segment.
OPCODE(Constant, "const", 0, Source)
OPCODE(Special, "special", 0, Source)
OPCODE(SegmentAddress, "segment", 0, Source)

// ---- State. `immediate` is the variable.
OPCODE(Get, "get", 0, State)
// Writes the active lanes of a per-lane variable. A per-wave variable is always written.
OPCODE(Set, "set", 1, State)
OPCODE(SetAllLanes, "set_all_lanes", 1, State)
// A per-lane b1 that is true in the active lanes.
OPCODE(Active, "active", 0, State)
// Only under Divergence::ByMask. A wave goes on running when no lane is active.
OPCODE(SetActive, "set_active", 1, State)

// ---- Integers, b32 or b64, wrapping. And, Or, Xor, Not, Eq, Ne and Select also take b1.
OPCODE(Add, "add", 2, Pure)
OPCODE(Sub, "sub", 2, Pure)
OPCODE(Mul, "mul", 2, Pure)
OPCODE(MulHighS, "mul_high_s", 2, Pure)
OPCODE(MulHighU, "mul_high_u", 2, Pure)
// Dividing by zero gives all ones, with the dividend as remainder. MIN / -1 is MIN, remainder 0.
OPCODE(DivS, "div_s", 2, Pure)
OPCODE(DivU, "div_u", 2, Pure)
OPCODE(RemS, "rem_s", 2, Pure)
OPCODE(RemU, "rem_u", 2, Pure)
OPCODE(MinS, "min_s", 2, Pure)
OPCODE(MinU, "min_u", 2, Pure)
OPCODE(MaxS, "max_s", 2, Pure)
OPCODE(MaxU, "max_u", 2, Pure)
OPCODE(And, "and", 2, Pure)
OPCODE(Or, "or", 2, Pure)
OPCODE(Xor, "xor", 2, Pure)
OPCODE(Not, "not", 1, Pure)
// The amount is a b32, taken modulo the width of the first operand.
OPCODE(Shl, "shl", 2, Pure)
OPCODE(ShrS, "shr_s", 2, Pure)
OPCODE(ShrU, "shr_u", 2, Pure)
// These keep the operand's type. Zero has as many leading and trailing zeros as it has bits.
OPCODE(PopCount, "pop_count", 1, Pure)
OPCODE(LeadingZeros, "leading_zeros", 1, Pure)
OPCODE(TrailingZeros, "trailing_zeros", 1, Pure)
OPCODE(BitReverse, "bit_reverse", 1, Pure)
// Between b32 and b64.
OPCODE(SignExtend, "sign_extend", 1, Pure)
OPCODE(ZeroExtend, "zero_extend", 1, Pure)
OPCODE(Truncate, "truncate", 1, Pure)
// (low b32, high b32) -> b64, and (b64) -> its high half
OPCODE(Join, "join", 2, Pure)
OPCODE(High, "high", 1, Pure)
OPCODE(Eq, "eq", 2, Pure)
OPCODE(Ne, "ne", 2, Pure)
OPCODE(LtS, "lt_s", 2, Pure)
OPCODE(LeS, "le_s", 2, Pure)
OPCODE(LtU, "lt_u", 2, Pure)
OPCODE(LeU, "le_u", 2, Pure)
// (condition, if true, if false)
OPCODE(Select, "select", 3, Pure)

// ---- IEEE 754 binary32 (b32) or binary64 (b64), with denormals, rounded as `rounding` says.
// A NaN result is always the program's canonical NaN.
OPCODE(FAdd, "fadd", 2, Pure)
OPCODE(FSub, "fsub", 2, Pure)
OPCODE(FMul, "fmul", 2, Pure)
OPCODE(FFma, "ffma", 3, Pure)
OPCODE(FDiv, "fdiv", 2, Pure)
OPCODE(FSqrt, "fsqrt", 1, Pure)
// To a whole number, kept as a float.
OPCODE(FRound, "fround", 1, Pure)
// A number wins over a NaN, and -0 is less than +0.
OPCODE(FMin, "fmin", 2, Pure)
OPCODE(FMax, "fmax", 2, Pure)
// These two touch only the sign bit, also of a NaN.
OPCODE(FNeg, "fneg", 1, Pure)
OPCODE(FAbs, "fabs", 1, Pure)
// False if either operand is a NaN.
OPCODE(FEq, "feq", 2, Pure)
OPCODE(FLt, "flt", 2, Pure)
OPCODE(FLe, "fle", 2, Pure)
// True if either operand is a NaN.
OPCODE(FUnordered, "funordered", 2, Pure)
// From number format `from` to `to`, one of them at least a float. A 16-bit float is the low half
// of a b32: the high half is ignored when read and zero when written. To an integer, the result
// saturates and a NaN gives 0.
OPCODE(Convert, "convert", 1, Pure)

// ---- Across lanes. They read inactive lanes too and never wait; a lifter masks what it must.
// A lane mask is a b32 in a wave of 32 lanes and a b64 in one of 64.
// (b1) -> per-wave lane mask
OPCODE(Ballot, "ballot", 1, CrossLane)
// (per-wave lane mask) -> per-lane b1
OPCODE(LaneBit, "lane_bit", 1, CrossLane)
// (value, lane) -> the value in that lane, modulo the wave size. It has the shape of `lane`.
OPCODE(Permute, "permute", 2, CrossLane)
// (b32 value, lane): each active lane sends its value there. The highest sender wins; a lane to
// which nothing is sent gets 0.
OPCODE(PermuteTo, "permute_to", 2, CrossLane)
// (value) -> the mask of the lanes that hold the same bits as this one
OPCODE(Match, "match", 1, CrossLane)
// (b32 value, lane mask) -> the values of those lanes, folded from the lowest with the Pure opcode
// in `immediate`; 0 for an empty mask
OPCODE(Reduce, "reduce", 2, CrossLane)

// (registers of A, of B, of C, [metadata], [scales of A, of B]) -> those of A * B + C, in all
// lanes. `immediate` is a MatrixProduct: see matrix.h.
OPCODE(MatrixProduct, "matrix_product", kAny, Matrix)

// ---- Memory, as `access` says, in the active lanes. The other lanes' results are unspecified.
// (address) -> `access.count` elements
OPCODE(Load, "load", 1, Memory)
// (address, `access.count` elements)
OPCODE(Store, "store", kAny, Memory)
// (address, value) or, to compare and exchange, (address, new value, expected) -> the old value.
// Lanes take their turns from the lowest. An exchange may have two elements of 8 bytes.
OPCODE(Atomic, "atomic", kAny, Memory)
// Uses `access.order`, `access.scope` and `access.proxy`.
OPCODE(Fence, "fence", 0, Effect)
// A Store with `access.isAsynchronous` may happen at any time until its lane waits for it, though
// engines make it at once. This closes a group of each active lane's work in `access.pipe`.
OPCODE(CommitCopies, "commit_copies", 0, Effect)
// Waits for all but the last `immediate` groups, or with kAllCopies for ungrouped stores too.
OPCODE(AwaitCopies, "await_copies", 0, Effect)

// ---- Waiting. Other lanes may run meanwhile, so no earlier value may be used after one of these.
// (members, values...) -> (lanes that met, values...). Only under Divergence::ByBranch. The active
// lanes wait for the live lanes in `members` to reach a Meet, here or elsewhere, with the same
// `immediate` and the same members. The resulting values hold what each lane that met brought.
OPCODE(Meet, "meet", kAny, Wait)
// (barrier, threads, b1 vote) -> per wave (threads that voted true, threads that arrived). Waits
// until `threads` have arrived, each wave counting in full once all its live lanes have; 0 stands
// for the whole block. The first two operands are read in the lowest active lane. Under
// Divergence::ByMask the whole wave arrives. For checkers, `immediate` is 1 if the lanes of a wave
// are allowed to arrive from different places.
OPCODE(Barrier, "barrier", 3, Wait)
// The same without waiting, and with no results.
OPCODE(BarrierArrive, "barrier_arrive", 3, Wait)
// (arguments...) -> results. `immediate` is the function. Only under Divergence::ByBranch.
OPCODE(Call, "call", kAny, Wait)
// (function address, arguments...) -> results
OPCODE(CallIndirect, "call_indirect", kAny, Wait)

// ---- Other effects
// The request `access.unit`, with its details in `immediate`: see units.h. Only in waves of 32.
OPCODE(Unit, "unit", kAny, Effect)
// (b64 arguments...) -> b64. Each active lane in turn asks the device for the Service `immediate`.
OPCODE(Service, "service", kAny, Effect)
// -> per-wave b64: nanoseconds on the host's steady clock
OPCODE(Clock, "clock", 0, Effect)
// A hint that the wave is waiting for something.
OPCODE(Sleep, "sleep", 0, Effect)
// Starts the machine instruction `origin`. It does nothing, and exists for observers.
OPCODE(Mark, "mark", 0, Effect)

// ---- Terminators. They go to the block's `successors`.
OPCODE(Jump, "jump", 0, Terminator)
// (b1): to the first successor if true, else the second. Per wave under Divergence::ByMask. If
// `immediate` is 1, the first is only a shortcut: any lane that may take it may take the second
// too.
OPCODE(Branch, "branch", 1, Terminator)
// (results...)
OPCODE(Return, "return", kAny, Terminator)
// Ends the active threads, or under Divergence::ByMask the wave.
OPCODE(Exit, "exit", 0, Terminator)
// Ends the launch for the TrapReason `immediate`.
OPCODE(Trap, "trap", 0, Terminator)
