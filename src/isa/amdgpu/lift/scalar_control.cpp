// Branch conditions, waits, messages and the hardware registers.
#include "isa/amdgpu/lift/instructions.h"
#include "support/bits.h"
#include "support/error.h"

namespace lockstep::amdgpu {
namespace {

/// Hints, and waits and cache operations that have nothing to do: every instruction completes
/// before the next starts, and memory is coherent.
constexpr const char* kWithoutEffect[] = {
    "s_nop",
    "s_version",
    "s_clause",
    "s_delay_alu",
    "s_setprio",
    "s_wakeup",
    "s_set_inst_prefetch_distance",
    "s_waitcnt",
    "s_waitcnt_depctr",
    "s_waitcnt_vmcnt",
    "s_waitcnt_expcnt",
    "s_waitcnt_lgkmcnt",
    "s_wait_idle",
    "s_incperflevel",
    "s_decperflevel",
    "s_ttracedata",
    "s_ttracedata_imm",
    "s_trap",
    "s_icache_inv",
    "s_dcache_inv",
    "s_gl1_inv",
    "s_atc_probe",
    "s_atc_probe_buffer",
    "v_nop",
    "v_pipeflush",
    "ds_nop",
    "s_wait_loadcnt",
    "s_wait_loadcnt_dscnt",
    "s_wait_dscnt",
    "s_wait_kmcnt",
    "s_wait_expcnt",
    "s_wait_samplecnt",
    "s_wait_bvhcnt",
    "s_prefetch_data",
    "s_prefetch_data_pc_rel",
    "s_prefetch_inst",
    "s_prefetch_inst_pc_rel",
    "s_buffer_prefetch_data",
    "s_dcache_inv_vol",
    "s_dcache_wb",
    "s_dcache_wb_vol",
    "s_dcache_discard",
    "s_dcache_discard_x2",
    "v_clrexcp",
};

enum HardwareRegister : uint8_t {
  kModeRegister = 1,
  kStatus = 2,
  kTrapStatus = 3,
  kHardwareId = 4,
  kMemoryBases = 15,
  kChipletId = 20,
  kHardwareId1 = 23,
  kHardwareId2 = 24,
  kShaderCycles = 29,
  kShaderCyclesHigh = 30,
};

struct RegisterField {
  explicit RegisterField(const Instruction& in)
      : id(in.fields.id),
        offset(in.fields.firstBit),
        width(std::min(in.fields.lastBit + 1, 32 - offset)) {}

  unsigned id;
  unsigned offset;
  unsigned width;
};

Value isEmpty(Wave& w, unsigned mask) { return w.eq(w.readMask(mask), 0); }

Value status(Wave& w) {
  constexpr uint32_t kValid = 1 << 16;
  Value bits = w.bitOr(toWord(w, w.scc()), kValid);
  bits = w.bitOr(bits, w.shl(toWord(w, isEmpty(w, kExec)), 9));
  return w.bitOr(bits, w.shl(toWord(w, isEmpty(w, kVcc)), 10));
}

Value hardwareRegister(Wave& w, unsigned id) {
  switch (id) {
    case kModeRegister:
      return w.modeRegister();
    case kStatus:
      return status(w);
    case kMemoryBases:
      return w.b32(ir::kSharedAperture >> 32 | ir::kLocalAperture >> 48);
    case kHardwareId:
    case kHardwareId1:
      return w.special(ir::Special::Wave);
    case kTrapStatus:
    case kChipletId:
    case kHardwareId2:
      return w.b32(0);
    case kShaderCycles:
      return field(w, w.truncate(w.clock()), 0, w.generation() == Generation::Gfx12 ? 32 : 20);
    case kShaderCyclesHigh:
      return w.highHalf(w.clock());
    default:
      fail("hardware register {} is not modelled", id);
  }
}

void getreg(Wave& w, const Instruction& in) {
  const RegisterField which(in);
  w.write(in.fields.sdst, field(w, hardwareRegister(w, which.id), which.offset, which.width));
}

void setRegister(Wave& w, const Instruction& in, Value value) {
  const RegisterField which(in);
  if (which.id != kModeRegister) fail("MODE is the only hardware register that can be written");
  const std::optional<uint64_t> bits = w.constantBits(value);
  w.setMode(lowBits(which.width) << which.offset,
            bits ? w.b32(*bits << which.offset) : w.shl(value, which.offset));
}

void setreg(Wave& w, const Instruction& in) { setRegister(w, in, w.read(in.fields.sdst)); }
void setregImm32(Wave& w, const Instruction& in) { setRegister(w, in, w.b32(in.fields.literal)); }

template <ModeBit First>
void setModeField(Wave& w, const Instruction& in) {
  w.setMode(0xf << First, w.b32(in.fields.id << First));
}

void sendmsg(Wave&, const Instruction& in) {
  // The host looks for its calls without being told.
  constexpr unsigned kInterrupt = 1, kDeallocateVgprs = 3;
  if (in.fields.id != kInterrupt && in.fields.id != kDeallocateVgprs)
    fail("nothing receives this message");
}

Value realTime(Wave& w) {
  constexpr unsigned kNanosecondsPerTick = 10;
  return w.binary(Opcode::DivU, w.clock(), kNanosecondsPerTick);
}

template <Type Result>
void sendmsgRtn(Wave& w, const Instruction& in) {
  constexpr unsigned kGetRealTime = 0x83;
  if (in.fields.ssrc0 != kGetRealTime) fail("nothing answers this message");
  const Value ticks = realTime(w);
  w.write(in.fields.sdst, Result == Type::B64 ? ticks : w.truncate(ticks));
}

void getpc(Wave& w, const Instruction& in) {
  w.write(in.fields.sdst, w.imageAddress(in.nextAddress()));
}
void sleep(Wave& w, const Instruction&) { w.sleep(); }

void barrier(Wave& w, const Instruction&) {
  const Value zero = w.b32(0);
  w.barrier(zero, zero, w.b1(false));
}

/// Of RDNA4's two halves of a barrier, the first does all the waiting.
template <bool TellsFirst>
void signalBarrier(Wave& w, const Instruction& in) {
  if (inlineInteger(in.fields.ssrc0) != -1) fail("named barriers are not supported");
  barrier(w, in);
  if (TellsFirst) w.setScc(w.eq(w.special(ir::Special::Wave), 0));
}

void waitAtBarrier(Wave&, const Instruction& in) {
  if (in.fields.signedImmediate() != -1) fail("named barriers are not supported");
}

/// gfx942 and RDNA4 both number the device's scope 2.
void invalidate(Wave& w, const Instruction& in) {
  constexpr unsigned kDeviceScope = 2;
  in.fields.scope >= kDeviceScope ? w.fence(ir::Order::Sequential, ir::Scope::Device)
                                  : w.fence(ir::Order::Acquire, ir::Scope::Block);
}

template <ir::Order Order, ir::Scope Scope>
void fence(Wave& w, const Instruction&) {
  w.fence(Order, Scope);
}

}  // namespace

Value branchCondition(Wave& wave, const Instruction& branch) {
  if (branch.is(Role::IfScc)) return wave.scc();
  if (branch.is(Role::IfNotScc)) return wave.bitNot(wave.scc());
  if (branch.is(Role::IfNoVcc)) return isEmpty(wave, kVcc);
  if (branch.is(Role::IfAnyVcc)) return wave.ne(wave.readMask(kVcc), 0);
  if (branch.is(Role::IfNoLane)) return isEmpty(wave, kExec);
  if (branch.is(Role::IfAnyLane)) return wave.ne(wave.readMask(kExec), 0);
  // The others test flags that only a debugger sets.
  return wave.b1(false);
}

void addScalarControl(Table& table) {
  for (const char* name : kWithoutEffect) table[name] = [](Wave&, const Instruction&) {};
  table["s_getreg_b32"] = getreg;
  table["s_setreg_b32"] = setreg;
  table["s_setreg_imm32_b32"] = setregImm32;
  table["s_round_mode"] = setModeField<kRounding>;
  table["s_denorm_mode"] = setModeField<kKeepInputDenormals>;
  table["s_sendmsg"] = sendmsg;
  table["s_sendmsg_rtn_b32"] = sendmsgRtn<Type::B32>;
  table["s_sendmsg_rtn_b64"] = sendmsgRtn<Type::B64>;
  table["s_getpc_b64"] = getpc;
  table["s_sleep"] = sleep;
  table["s_barrier"] = barrier;
  table["s_sleep_var"] = sleep;
  table["s_barrier_signal"] = signalBarrier<false>;
  table["s_barrier_signal_isfirst"] = signalBarrier<true>;
  table["s_barrier_wait"] = waitAtBarrier;
  table["s_memtime"] = [](Wave& w, const Instruction& in) { w.write(in.fields.sdst, w.clock()); };
  table["s_memrealtime"] = [](Wave& w, const Instruction& in) {
    w.write(in.fields.sdst, realTime(w));
  };
  // Compilers build fences from these, so they must order the host's accesses.
  for (const char* name :
       {"s_waitcnt_vscnt", "s_wait_storecnt", "s_wait_storecnt_dscnt", "global_wb", "buffer_wbl2"})
    table[name] = fence<ir::Order::Release, ir::Scope::Device>;
  for (const char* name : {"global_inv", "global_wbinv", "buffer_inv"}) table[name] = invalidate;
  table["buffer_gl0_inv"] = fence<ir::Order::Acquire, ir::Scope::Block>;
  table["buffer_gl1_inv"] = fence<ir::Order::Sequential, ir::Scope::Device>;
}

}  // namespace lockstep::amdgpu
