// Instructions that do several things at once: packed pairs, dot products, mixed precision, and
// the two operations of a VOPD instruction.
#include "isa/amdgpu/lift/packed.h"

#include <utility>
#include "ir/expansions.h"
#include "isa/amdgpu/lift/floats.h"
#include "support/error.h"

namespace lockstep::amdgpu {
namespace {

using enum Opcode;

constexpr std::pair<const char*, std::string_view> kPairs[] = {
    {"v_pk_add_i16", "v_add_nc_i16"},      {"v_pk_add_u16", "v_add_nc_u16"},
    {"v_pk_sub_i16", "v_sub_nc_i16"},      {"v_pk_sub_u16", "v_sub_nc_u16"},
    {"v_pk_mad_i16", "v_mad_i16"},         {"v_pk_mad_u16", "v_mad_u16"},
    {"v_pk_min_i16", "v_min_i16"},         {"v_pk_min_u16", "v_min_u16"},
    {"v_pk_max_i16", "v_max_i16"},         {"v_pk_max_u16", "v_max_u16"},
    {"v_pk_mul_lo_u16", "v_mul_lo_u16"},   {"v_pk_lshlrev_b16", "v_lshlrev_b16"},
    {"v_pk_lshrrev_b16", "v_lshrrev_b16"}, {"v_pk_ashrrev_i16", "v_ashrrev_i16"},
    {"v_pk_add_f16", "v_add_f16"},         {"v_pk_mul_f16", "v_mul_f16"},
    {"v_pk_min_f16", "v_min_f16"},         {"v_pk_max_f16", "v_max_f16"},
    {"v_pk_fma_f16", "v_fma_f16"},         {"v_pk_minimum_f16", "v_minimum_f16"},
    {"v_pk_maximum_f16", "v_maximum_f16"},
};

bool isInlineConstant(unsigned code) {
  return code >= kFirstConstant && code < kLiteral && code != kScc;
}

/// For the encodings without OPSEL_HI: both halves of each word, but an inline constant twice.
VectorFields takingHalf(VectorFields fields, bool high, unsigned sourceCount) {
  for (VectorSource& source : std::span(fields.sources).first(sourceCount)) {
    source.high = high && !isInlineConstant(source.code);
  }
  return fields;
}

void liftPair(Wave& w, const Instruction& in, const VectorRow& row, const VectorFields& low,
              const VectorFields& high) {
  const Value first = computeResult(w, in, row, low);
  writeResult(w, kU32, low, packHalves(w, first, computeResult(w, in, row, high)));
}

void pkFmac(Wave& w, const Instruction& in) {
  const VectorFields fields = decodeFields(w, in, {"", kU32, {}, nullptr, Form::Accumulate});
  liftPair(w, in, vectorRow("v_fma_f16"), fields, takingHalf(fields, true, 3));
}

/// CDNA's pairs of words, whose OPSEL chooses a register. A constant has only the lower one.
VectorFields takingWords(VectorFields fields) {
  for (VectorSource& source : fields.sources) {
    if (!std::exchange(source.high, false)) continue;
    const bool isNegative = inlineInteger(source.code).value_or(0) < 0;
    source.code =
        !isInlineConstant(source.code) ? source.code + 1 : kFirstConstant + (isNegative ? 65 : 0);
  }
  return fields;
}

void liftWords(Wave& w, const Instruction& in, const VectorRow& row, const VectorFields& low,
               const VectorFields& high) {
  const Value first = computeResult(w, in, row, takingWords(low));
  const Value second = computeResult(w, in, row, takingWords(high));
  w.write(low.destination, first);
  w.write(low.destination + 1, second);
}

void pkMov(Wave& w, const Instruction& in) {
  const VectorFields low = decodePacked(w, in);
  liftWords(w, in, vectorRow("v_mov_b32"), low, {.sources = {low.sources[1]}});
}

template <bool FirstIsWide, bool SecondIsWide>
void dot4Floats(Wave& w, const Instruction& in) {
  VectorFields fields = decodePacked(w, in);
  const auto word = [&](unsigned index) { return rawSource(w, in, fields, index, kF32); };
  const Value a = word(0), b = word(1);
  Value sum = hasBit(in.fields.negHi, 2) ? magnitude(w, word(2)) : word(2);
  if (fields.sources[2].negate) sum = w.pure(FNeg, {sum});
  for (unsigned offset = 0; offset < 32; offset += 8) {
    const Value x = widenByteFloat(w, w.shrU(a, offset), FirstIsWide);
    sum = w.pure(FFma, {x, widenByteFloat(w, w.shrU(b, offset), SecondIsWide), sum});
  }
  writeResult(w, kF32, fields, sum);
}

Value singleFma(Wave& w, const Operands& v) { return arithmetic(w, kF32, FFma, {v.a, v.b, v.c}); }

/// OPSEL_HI makes a source a binary16, and NEG_HI takes its absolute value.
template <Half Destination>
void fmaMix(Wave& w, const Instruction& in) {
  VectorFields fields = decodePacked(w, in);
  const VectorFields upper = forHighHalf(in, fields);
  VectorRow row{"", Destination == Half::Both ? kF32 : kF16, {}, singleFma};
  for (unsigned index = 0; index < 3; ++index) {
    row.sources[index] = upper.sources[index].high ? kF16 : kF32;
    fields.sources[index].absolute = upper.sources[index].negate;
  }
  fields.destinationHigh = Destination == Half::High;
  writeResult(w, row.result, fields, computeResult(w, in, row, fields));
}

/// A half of a dot product's source. An inline bfloat16 is the top of a binary32.
Value factor(Wave& w, const Instruction& in, const VectorFields& fields, unsigned index,
             Number format) {
  VectorSource source = fields.sources[index];
  const bool isHalf = format == Number::F16;
  if (!isHalf && isInlineConstant(source.code)) source.high = !inlineInteger(source.code);
  return widenedHalf(w, rawSource(w, in, fields, index, isHalf ? kF16 : kU16), format, source);
}

/// As a binary32. The third source has the format `addend`.
Value dot2(Wave& w, const Instruction& in, const VectorFields& low, const VectorFields& high,
           Number format, Number addend) {
  const auto half = [&](const VectorFields& fields, unsigned index) {
    return factor(w, in, fields, index, format);
  };
  const Value first = w.pure(FMul, {half(low, 0), half(low, 1)});
  const Value products = w.pure(FFma, {half(high, 0), half(high, 1), first});
  if (addend != Number::F32) return w.binary(FAdd, products, half(low, 2));
  const Value third = rawSource(w, in, low, 2, kF32);
  return w.binary(low.sources[2].negate ? FSub : FAdd, products, third);
}

template <Number Factors>
void dot2F32(Wave& w, const Instruction& in) {
  const VectorFields low = decodePacked(w, in);
  writeResult(w, kF32, low, dot2(w, in, low, forHighHalf(in, low), Factors, Number::F32));
}

Value unpackedDot2(Wave& w, const Instruction& in, const VectorFields& fields, Number format,
                   Number addend) {
  return dot2(w, in, takingHalf(fields, false, 2), takingHalf(fields, true, 2), format, addend);
}

void dot2acc(Wave& w, const Instruction& in) {
  const VectorFields fields = decodeFields(w, in, {"", kF32, {}, nullptr, Form::Accumulate});
  writeResult(w, kF32, fields, unpackedDot2(w, in, fields, Number::F16, Number::F32));
}

template <Number All>
void dot2Narrow(Wave& w, const Instruction& in) {
  const VectorFields fields = decodeFields(w, in, {"", kU16});
  const Value sum = w.convert(unpackedDot2(w, in, fields, All, All), Number::F32, All);
  writeResult(w, kU16, fields, All == Number::BF16 ? ir::flushDenormal(w, sum, All) : sum);
}

/// From RDNA3 on, NEG tells whether a source's parts are signed.
template <unsigned Width, OperandType Result>
void integerDot(Wave& w, const Instruction& in) {
  static constexpr VectorRow kRow{"", Result, {}, nullptr, Form::Accumulate};
  VectorFields fields =
      in.format == Format::Vop3p ? decodePacked(w, in) : decodeFields(w, in, kRow);
  if (in.generation < Generation::Gfx11) fields.sources[0].negate = fields.sources[1].negate = true;
  const auto word = [&](unsigned index) { return rawSource(w, in, fields, index, kU32); };
  const Operands v{word(0), word(1), word(2), kRow, fields};
  Value sum = w.b32(0);
  for (unsigned offset = 0; offset < 32; offset += Width) {
    const Value x = field(w, v.a, offset, Width, Result == kI32 && fields.sources[0].negate);
    const Value y = field(w, v.b, offset, Width, Result == kI32 && fields.sources[1].negate);
    sum = w.add(sum, w.mul(x, y));
  }
  writeResult(w, Result, fields, addClamping(w, v, sum, v.c));
}

bool isDot(Role role) { return role == Role::DotOfHalves || role == Role::DotOfBfloats; }

DualHalf dualHalf(const PairedOperation& operation, unsigned destination, unsigned first,
                  unsigned second) {
  DualHalf half{operation,
                {.sources = {{{first}, {second}}}, .destination = kFirstVgpr + destination}};
  applyForm(isDot(operation.traits.role) ? Form::Accumulate : vectorRow(operation.name).form,
            half.fields);
  return half;
}

Value computeDual(Wave& w, const Instruction& in, const DualHalf& half) {
  const Role role = half.operation.traits.role;
  if (!isDot(role)) return computeResult(w, in, vectorRow(half.operation.name), half.fields);
  return unpackedDot2(w, in, half.fields, role == Role::DotOfHalves ? Number::F16 : Number::BF16,
                      Number::F32);
}

void dual(Wave& w, const Instruction& in) {
  if (w.lanes() != 32) fail("VOPD exists only in wave32");
  const auto [x, y] = decodeDual(in);
  const Value first = computeDual(w, in, x);
  const Value second = computeDual(w, in, y);
  w.write(x.fields.destination, first);
  w.write(y.fields.destination, second);
}

}  // namespace

std::array<DualHalf, 2> decodeDual(const Instruction& in) {
  const Fields& fields = in.fields;
  return {dualHalf(in.pair[0], fields.vdst, fields.src0, fields.src1),
          dualHalf(in.pair[1], fields.vdstY, fields.src0Y, fields.src1Y)};
}

VectorFields decodePacked(Wave& w, const Instruction& in) {
  VectorFields fields{.destination = kFirstVgpr + in.fields.vdst, .clamp = in.fields.clamp != 0};
  for (unsigned index = 0; index < 3; ++index) fields.sources[index] = sourceOf(in, index);
  decodeDpp(w, in, kU32, fields);
  return fields;
}

VectorFields forHighHalf(const Instruction& in, VectorFields fields) {
  for (unsigned index = 0; index < 3; ++index) {
    fields.sources[index].high = hasBit(in.fields.opselHi, index);
    fields.sources[index].negate = hasBit(in.fields.negHi, index);
  }
  return fields;
}

Value widenedHalf(Wave& w, Value word, Number format, const VectorSource& source) {
  Value value = w.convert(source.high ? w.shrU(word, 16) : word, format, Number::F32);
  if (source.absolute) value = magnitude(w, value);
  return source.negate ? w.pure(FNeg, {value}) : value;
}

void addVectorPacked(Table& table) {
  for (const auto& [name, single] : kPairs) {
    table[name] = [row = vectorRow(single)](Wave& w, const Instruction& in) {
      const VectorFields low = decodePacked(w, in);
      liftPair(w, in, row, low, forHighHalf(in, low));
    };
  }
  for (const char* verb : {"add", "mul", "fma"}) {
    table[fmt::format("v_pk_{}_f32", verb)] = [row = vectorRow(fmt::format("v_{}_f32", verb))](
                                                  Wave& w, const Instruction& in) {
      const VectorFields low = decodePacked(w, in);
      liftWords(w, in, row, low, forHighHalf(in, low));
    };
  }
  table["v_pk_mov_b32"] = pkMov;
  table["v_dot4_f32_fp8_fp8"] = dot4Floats<false, false>;
  table["v_dot4_f32_fp8_bf8"] = dot4Floats<false, true>;
  table["v_dot4_f32_bf8_fp8"] = dot4Floats<true, false>;
  table["v_dot4_f32_bf8_bf8"] = dot4Floats<true, true>;
  table["v_dot2_i32_i16"] = table["v_dot2c_i32_i16"] = integerDot<16, kI32>;
  table["v_dot2_u32_u16"] = integerDot<16, kU32>;
  table["v_dot4_i32_i8"] = table["v_dot4c_i32_i8"] = integerDot<8, kI32>;
  table["v_dot8_i32_i4"] = table["v_dot8c_i32_i4"] = integerDot<4, kI32>;
  table["v_pk_fmac_f16"] = pkFmac;
  table["v_fma_mix_f32"] = fmaMix<Half::Both>;
  table["v_fma_mixlo_f16"] = fmaMix<Half::Low>;
  table["v_fma_mixhi_f16"] = fmaMix<Half::High>;
  table["v_dot2_f32_f16"] = dot2F32<Number::F16>;
  table["v_dot2_f32_bf16"] = dot2F32<Number::BF16>;
  table["v_dot2acc_f32_f16"] = dot2acc;
  table["v_dot2_f16_f16"] = dot2Narrow<Number::F16>;
  table["v_dot2_bf16_bf16"] = dot2Narrow<Number::BF16>;
  table["v_dot4_i32_iu8"] = integerDot<8, kI32>;
  table["v_dot4_u32_u8"] = integerDot<8, kU32>;
  table["v_dot8_i32_iu4"] = integerDot<4, kI32>;
  table["v_dot8_u32_u4"] = integerDot<4, kU32>;
  for (const char* name : {"fmac_f32", "fmaak_f32", "fmamk_f32", "mul_f32", "add_f32", "sub_f32",
                           "subrev_f32", "mul_dx9_zero_f32", "mov_b32", "cndmask_b32", "max_f32",
                           "min_f32", "dot2acc_f32_f16", "dot2acc_f32_bf16"}) {
    table[std::string("v_dual_") + name] = dual;
  }
}

}  // namespace lockstep::amdgpu
