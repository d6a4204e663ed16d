// Every integer, SIMD and DPX intrinsic follows its definition in the CUDA maths API.
//
// RUN: lockstep run --target sm_80 %s
// RUN: lockstep run --target gfx1100 %s
#include <bitset>

#include "Inputs/integer_reference.h"
#include "Inputs/samples.h"
#include "Inputs/table.h"

using u32 = uint32_t;
using u64 = unsigned long long;
using i64 = long long;

// The bits as text, highest first.
template <class T>
std::string digits(T x) {
  return std::bitset<8 * sizeof x>(x).to_string();
}
int ones(const std::string& text) { return std::count(text.begin(), text.end(), '1'); }
int leadingZeros(const std::string& text) { return std::min(text.find('1'), text.size()); }
int firstSet(const std::string& text) { return ones(text) ? text.size() - text.rfind('1') : 0; }
u64 reversed(const std::string& text) {
  return std::stoull(std::string(text.rbegin(), text.rend()), nullptr, 2);
}

u32 nthSetBit(u32 mask, int base, int offset) {
  std::vector<int> found;
  for (int bit = base; bit >= 0 && bit < 32; bit += offset < 0 ? -1 : 1) {
    if (mask >> bit & 1) found.push_back(bit);
  }
  if (offset == 0) return mask >> base & 1 ? base : -1;
  return abs(offset) <= int(found.size()) ? found[abs(offset) - 1] : -1;
}

u32 permuted(u64 bytes, u32 selectors) {
  u32 result = 0;
  for (int i = 0; i < 4; ++i)
    result |= u32(uint8_t(bytes >> 8 * (selectors >> 4 * i & 7))) << 8 * i;
  return result;
}

template <class Element>
i64 elementOf(u32 word, int index) {
  Element elements[4 / sizeof(Element)];
  memcpy(elements, &word, 4);
  return elements[index];
}

template <class Element, class Function>
u32 eachElement(u32 a, u32 b, u32 c, Function function) {
  Element elements[4 / sizeof(Element)];
  for (int i = 0; i < int(std::size(elements)); ++i) {
    elements[i] = Element(function(Element(), elementOf<Element>(a, i), elementOf<Element>(b, i),
                                   elementOf<Element>(c, i)));
  }
  memcpy(&a, elements, 4);
  return a;
}

template <class Element>
u32 sumOfDistances(u32 a, u32 b) {
  u32 sum = 0;
  for (int i = 0; i < 4 / int(sizeof(Element)); ++i)
    sum += llabs(elementOf<Element>(a, i) - elementOf<Element>(b, i));
  return sum;
}

template <class Element, class Byte>
u32 dot(u32 a, u32 b, u32 sum, int firstByte = 0) {
  for (int i = 0; i < 4 / int(sizeof(Element)); ++i)
    sum += elementOf<Element>(a, i) * elementOf<Byte>(b, firstByte + i);
  return sum;
}

// A definition sees the elements x, y and z, and e, which has their type.
#define EACH(Element, ...) \
  eachElement<Element>(a, b, c, [](auto e, i64 x, i64 y, i64 z) { return __VA_ARGS__; })
#define WIDTHS(name, arguments, sign, ...)              \
  ROW(name##2 arguments, EACH(sign short, __VA_ARGS__)) \
  ROW(name##4 arguments, EACH(sign char, __VA_ARGS__))
#define SIGNS(name, ...) \
  WIDTHS(name##s, (a, b), signed, __VA_ARGS__) WIDTHS(name##u, (a, b), unsigned, __VA_ARGS__)
#define ORDER(name, sign) SIGNS(__vset##name, x sign y) SIGNS(__vcmp##name, x sign y ? -1 : 0)
#define SATURATED(value) toInteger<decltype(e)>(value)

#define DPX(name, type, Element, ...)                                           \
  BOTH(u32(__vi##name##3_##type(a, b, c)), EACH(Element, std::name({x, y, z}))) \
  BOTH(u32(__viadd##name##_##type(a, b, c)), EACH(Element, std::name<i64>(Element(x + y), z)))
#define DPX_RELU(name, type, Element)                                                        \
  BOTH(u32(__vi##name##_##type##_relu(a, b)), EACH(Element, std::max(std::name(x, y), 0ll))) \
  BOTH(u32(__vi##name##3_##type##_relu(a, b, c)),                                            \
       EACH(Element, std::max(std::name({x, y, z}), 0ll)))                                   \
  BOTH(u32(__viadd##name##_##type##_relu(a, b, c)),                                          \
       EACH(Element, std::max(std::name<i64>(Element(x + y), z), 0ll)))
#define DPX_CHOICE(name, letter, sign, order)                                              \
  BOTH(u32(__vib##name##_##letter##32(a, b, &low)), EACH(sign int, std::name(x, y)))       \
  BOTH(low, EACH(sign int, x order y))                                                     \
  BOTH(__vib##name##_##letter##16x2(a, b, &high, &low), EACH(sign short, std::name(x, y))) \
  BOTH(high << 16 | low, EACH(sign short, x order y))
#define DPX_FAMILY(name, order)      \
  DPX(name, s32, int32_t)            \
  DPX(name, u32, uint32_t)           \
  DPX(name, s16x2, int16_t)          \
  DPX(name, u16x2, uint16_t)         \
  DPX_RELU(name, s32, int32_t)       \
  DPX_RELU(name, s16x2, int16_t)     \
  DPX_CHOICE(name, s, signed, order) \
  DPX_CHOICE(name, u, unsigned, order)

struct Words {
  static constexpr int kMostRows = 210;
  u32 a, b, c;

  __host__ __device__ void scalars(Results& results) const {
    const int i = a, j = b;
    const u64 wide = u64(b) << 32 | a, other = u64(c) << 32 | b;
    const u32 amount = c % 70;
    ROW(__popc(a), ones(digits(a)))
    ROW(__popcll(wide), ones(digits(wide)))
    ROW(__clz(a), leadingZeros(digits(a)))
    ROW(__clzll(wide), leadingZeros(digits(wide)))
    ROW(__ffs(a), firstSet(digits(a)))
    ROW(__ffsll(wide), firstSet(digits(wide)))
    ROW(__brev(a), reversed(digits(a)))
    ROW(__brevll(wide), reversed(digits(wide)))
    ROW(__fns(a, b % 32, int(c % 17) - 8), nthSetBit(a, b % 32, int(c % 17) - 8))
    ROW(__byte_perm(a, b, c), permuted(wide, c))
    BOTH(__nv_bswap16(a), permuted(uint16_t(a), 0x4401))
    BOTH(__nv_bswap32(a), permuted(a, 0x0123))
    BOTH(__nv_bswap64(wide), u64(permuted(a, 0x0123)) << 32 | permuted(b, 0x0123))
    ROW(__funnelshift_l(a, b, amount), u32(wide << amount % 32 >> 32))
    ROW(__funnelshift_r(a, b, amount), u32(wide >> amount % 32))
    ROW(__funnelshift_lc(a, b, amount), u32(wide << std::min(amount, 32u) >> 32))
    ROW(__funnelshift_rc(a, b, amount), u32(wide >> std::min(amount, 32u)))
    ROW(__mul24(i, j), int(i64(int(a << 8) / 256) * (int(b << 8) / 256)))
    ROW(__umul24(a, b), a % (1 << 24) * (b % (1 << 24)))
    ROW(__mulhi(i, j), i64(i) * j >> 32)
    ROW(__umulhi(a, b), u64(a) * b >> 32)
    ROW(__mul64hi(wide, other), i64(__int128_t(i64(wide)) * i64(other) >> 64))
    ROW(__umul64hi(wide, other), u64(__uint128_t(wide) * other >> 64))
    ROW(__hadd(i, j), (i64(i) + j) >> 1)
    ROW(__rhadd(i, j), (i64(i) + j + 1) >> 1)
    ROW(__uhadd(a, b), (u64(a) + b) / 2)
    ROW(__urhadd(a, b), (u64(a) + b + 1) / 2)
    ROW(__sad(i, j, c), u32(llabs(i64(i) - j) + c))
    ROW(__usad(a, b, c), u32(llabs(i64(a) - b) + c))
    ROW(abs(i | 1), i < 0 ? -(i | 1) : i | 1)
    ROW(labs(long(wide | 1)), j < 0 ? -(wide | 1) : wide | 1)
    ROW(llabs(i64(wide | 1)), j < 0 ? -(wide | 1) : wide | 1)
    BOTH(min(i, j), std::min(i, j))
    BOTH(max(i, b), std::max(a, b))
    BOTH(umin(a, b), std::min(a, b))
    BOTH(umax(a, b), std::max(a, b))
    BOTH(llmin(wide, other), std::min<i64>(wide, other))
    BOTH(llmax(wide, other), std::max<i64>(wide, other))
    BOTH(ullmin(wide, other), std::min(wide, other))
    BOTH(ullmax(wide, other), std::max(wide, other))
  }

  __host__ __device__ void packed(Results& results) const {
      WIDTHS(__vabs, (a), signed, llabs(x)) WIDTHS(__vabsss, (a), signed, SATURATED(llabs(x)))
          WIDTHS(__vneg, (a), signed, -x) WIDTHS(__vnegss, (a), signed, SATURATED(-x)) WIDTHS(
              __vadd, (a, b), unsigned, x + y) WIDTHS(__vaddss, (a, b), signed, SATURATED(x + y))
              WIDTHS(__vaddus, (a, b), unsigned, SATURATED(x + y)) WIDTHS(__vsub, (a, b), unsigned,
                                                                          x - y)
                  WIDTHS(__vsubss, (a, b), signed,
                         SATURATED(x - y)) WIDTHS(__vsubus, (a, b), unsigned, SATURATED(x - y))
                      WIDTHS(__vhaddu, (a, b), unsigned,
                             (x + y) / 2) WIDTHS(__vseteq, (a, b), unsigned, x == y)
                          WIDTHS(__vsetne, (a, b), unsigned,
                                 x != y) WIDTHS(__vcmpeq, (a, b), unsigned, x == y ? -1 : 0)
                              WIDTHS(__vcmpne, (a, b), unsigned, x != y ? -1 : 0) SIGNS(
                                  __vabsdiff,
                                  llabs(x - y)) SIGNS(__vavg, llround((x + y) / 2.0))
                                  SIGNS(__vmax, std::max(x, y)) SIGNS(__vmin, std::min(x, y)) ORDER(
                                      lt, <) ORDER(le, <=) ORDER(gt, >) ORDER(ge, >=)
                                      ROW(__vsads2(a, b), sumOfDistances<int16_t>(a, b)) ROW(
                                          __vsadu2(a, b),
                                          sumOfDistances<uint16_t>(
                                              a, b)) ROW(__vsads4(a, b),
                                                         sumOfDistances<int8_t>(a, b))
                                          ROW(__vsadu4(a, b), sumOfDistances<uint8_t>(a, b)) ROW(
                                              __dp4a(a, b, c), dot<uint8_t, uint8_t>(a, b, c))
                                              ROW(__dp2a_lo(a, b, c),
                                                  dot<uint16_t, uint8_t>(a, b, c))
                                                  ROW(__dp2a_hi(a, b, c),
                                                      dot<uint16_t, uint8_t>(a, b, c, 2))
                                                      ROW(__dp4a(int(a), int(b), int(c)),
                                                          int(dot<int8_t, int8_t>(a, b, c)))
                                                          ROW(__dp2a_lo(int(a), int(b), int(c)),
                                                              int(dot<int16_t, int8_t>(a, b, c)))
                                                              ROW(__dp2a_hi(make_short2(a, a >> 16),
                                                                            make_char4(b, b >> 8,
                                                                                       b >> 16,
                                                                                       b >> 24),
                                                                            int(c)),
                                                                  int(dot<int16_t, int8_t>(a, b, c,
                                                                                           2)))}

  __host__ __device__ void rows(Results& results) const {
    scalars(results);
    packed(results);
    bool high, low;
    DPX_FAMILY(min, <=)
    DPX_FAMILY(max, >=)
  }
};

int main(int argc, char** argv) {
  Random random;
  // Half of the words have only bytes at the ends of a range.
  const auto word = [&](int i) {
    return i % 2 ? u32(random.bits()) : permuted(0xff0000'fe807f01ff, random.bits());
  };
  checkTable(1000 * effort(argc, argv),
             [&](int i) { return Words{word(i), word(i), word(i / 2)}; });
  return verdict();
}
