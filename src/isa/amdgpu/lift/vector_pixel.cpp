// Arithmetic made for images: sums of absolute differences, averages and cube maps.
#include "isa/amdgpu/lift/floats.h"
#include "isa/amdgpu/lift/vector_operation.h"

namespace lockstep::amdgpu {
namespace {

using enum Opcode;

/// If `masked`, the parts in which `reference` is zero do not count.
Value sumOfDifferences(Wave& w, Value value, Value reference, unsigned width, bool masked) {
  Value sum = w.b32(0);
  for (unsigned offset = 0; offset < 32; offset += width) {
    const Value x = field(w, value, offset, width);
    const Value y = field(w, reference, offset, width);
    const Value larger = w.binary(MaxU, x, y);
    const Value difference = w.sub(larger, w.binary(MinU, x, y));
    sum = w.add(sum, masked ? w.select(w.eq(y, 0), 0, difference) : difference);
  }
  return sum;
}

template <unsigned Width, bool Masked = false>
Value sad(Wave& w, const Operands& v) {
  return addClamping(w, v, sumOfDifferences(w, v.a, v.b, Width, Masked), v.c);
}

Value sadHi(Wave& w, const Operands& v) {
  return addClamping(w, v, w.shl(sumOfDifferences(w, v.a, v.b, 8, false), 16), v.c);
}

/// Of the four bytes that start at byte `index` of the first source.
Value slidingSum(Wave& w, const Operands& v, unsigned index, bool masked) {
  return sumOfDifferences(w, w.truncate(w.shrU(v.a, 8 * index)), v.b, 8, masked);
}

template <bool Masked>
Value qsadPk(Wave& w, const Operands& v) {
  Value result = w.b64(0);
  for (unsigned index = 0; index < 4; ++index) {
    const Value before = w.truncate(field(w, v.c, 16 * index, 16));
    const Value sum = w.add(before, slidingSum(w, v, index, Masked));
    const Value part = w.binary(v.fields.clamp ? MinU : And, sum, UINT16_MAX);
    result = w.bitOr(result, w.shl(w.zeroExtend(part), 16 * index));
  }
  return result;
}

/// The third source and the destination are four registers each. The first of them is the row's.
Value mqsadU32(Wave& w, const Operands& v) {
  std::array<Value, 4> sums;
  for (unsigned index = 0; index < sums.size(); ++index) {
    const Value before = index == 0 ? v.c : w.read(v.fields.sources[2].code + index);
    sums[index] = addClamping(w, v, slidingSum(w, v, index, true), before);
  }
  for (unsigned index = 1; index < sums.size(); ++index) {
    w.write(v.fields.destination + index, sums[index]);
  }
  return sums[0];
}

Value lerp(Wave& w, const Operands& v) {
  const Value unlike = w.bitXor(v.a, v.b);
  const Value half = w.bitAnd(w.shrU(unlike, 1), 0x7f7f7f7f);
  const Value roundedDown = w.add(w.bitAnd(v.a, v.b), half);
  return w.add(roundedDown, w.bitAnd(w.bitAnd(unlike, v.c), 0x01010101));
}

/// The choice for the face to which (a, b, c) points, in the order +x, -x, +y, -y, +z, -z.
Value byFace(Wave& w, const Operands& v, const std::array<Value, 6>& choices) {
  const std::array coordinates{v.a, v.b, v.c};
  const auto onAxis = [&](unsigned axis) {
    return w.select(w.binary(FLt, coordinates[axis], 0), choices[2 * axis + 1], choices[2 * axis]);
  };
  const std::array sizes{magnitude(w, v.a), magnitude(w, v.b), magnitude(w, v.c)};
  const std::array faces{onAxis(0), onAxis(1), onAxis(2)};
  const Value overX = w.binary(FLe, sizes[0], sizes[2]);
  const Value isZ = w.bitAnd(overX, w.binary(FLe, sizes[1], sizes[2]));
  return w.select(isZ, faces[2], w.select(w.binary(FLe, sizes[0], sizes[1]), faces[1], faces[0]));
}

Value minus(Wave& w, Value value) { return w.pure(FNeg, {value}); }

Value cubeid(Wave& w, const Operands& v) {
  const auto id = [&](int face) { return w.real(Type::B32, face); };
  return byFace(w, v, {id(0), id(1), id(2), id(3), id(4), id(5)});
}

Value cubesc(Wave& w, const Operands& v) {
  return byFace(w, v, {minus(w, v.c), v.c, v.a, v.a, v.a, minus(w, v.a)});
}

Value cubetc(Wave& w, const Operands& v) {
  const Value down = minus(w, v.b);
  return byFace(w, v, {down, down, v.c, minus(w, v.c), down, down});
}

Value cubema(Wave& w, const Operands& v) {
  const Value major = byFace(w, v, {v.a, v.a, v.b, v.b, v.c, v.c});
  return arithmetic(w, kF32, FAdd, {major, major});
}

constexpr VectorRow kRows[] = {
    {"v_sad_u8", kU32, {kU32, kU32, kU32}, sad<8>},
    {"v_sad_u16", kU32, {kU32, kU32, kU32}, sad<16>},
    {"v_sad_u32", kU32, {kU32, kU32, kU32}, sad<32>},
    {"v_sad_hi_u8", kU32, {kU32, kU32, kU32}, sadHi},
    {"v_msad_u8", kU32, {kU32, kU32, kU32}, sad<8, true>},
    {"v_qsad_pk_u16_u8", kU64, {kU64, kU32, kU64}, qsadPk<false>},
    {"v_mqsad_pk_u16_u8", kU64, {kU64, kU32, kU64}, qsadPk<true>},
    {"v_mqsad_u32_u8", kU32, {kU64, kU32, kU32}, mqsadU32},
    {"v_lerp_u8", kU32, {kU32, kU32, kU32}, lerp},
    {"v_cubeid_f32", kF32, {kF32, kF32, kF32}, cubeid},
    {"v_cubesc_f32", kF32, {kF32, kF32, kF32}, cubesc},
    {"v_cubetc_f32", kF32, {kF32, kF32, kF32}, cubetc},
    {"v_cubema_f32", kF32, {kF32, kF32, kF32}, cubema},
};

}  // namespace

std::span<const VectorRow> pixelRows() { return kRows; }

}  // namespace lockstep::amdgpu
