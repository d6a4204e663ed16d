// Built once for each SIMD level. Every layout is first turned into lines side by side, so that one
// routine serves them all: a vector of one matrix times an element of the other.
#include "ir/evaluate.h"
#include "virtual_gpu/engine/matrix/matrix_core.h"
#include "virtual_gpu/engine/matrix/products.h"
#include "virtual_gpu/engine/matrix/tensor_core.h"

namespace lockstep::engine {
namespace {

constexpr unsigned kLongestLine = 128;

/// `Number` is float, double or uint32_t, and `Bits` the width of an element.
template <class Number, unsigned Bits>
class Multiplication {
 public:
  Multiplication(ir::MatrixProduct product, const ir::Program& program, const Matrices& matrices)
      : product_(product),
        program_(program),
        matrices_(matrices),
        length_(product.a == ir::Element::B1 ? product.k / 32 : product.k),
        aligns_(sizeof(Number) == 4 && isFloat(product.a) &&
                product.summation != ir::Summation::Chain) {}

  [[gnu::noinline, gnu::flatten]] void run() {
    if (product_.fragments == ir::Fragments::Tiles) return multiplyTiles();
    if constexpr (Bits <= 16) {
      for (unsigned group = 0; group < program_.lanes / kLines; ++group) multiplyInGroup(group);
    }
  }

 private:
  using Word = std::conditional_t<sizeof(Number) == 8, uint64_t, uint32_t>;
  using Numbers = Vector<Number>;
  static constexpr bool kIsSingle = std::is_same_v<Number, float>;
  static constexpr unsigned kPerWord = 8 * sizeof(Word) / Bits;
  static constexpr unsigned kTileBytes = 32 * sizeof(Word);

  /// A matrix's elements with their exponents, either as Lines or in the order of memory.
  struct Unpacked {
    Numbers values[kLongestLine];
    Pairs exponents[kLongestLine / 2];

    Lines<Number> lines() const { return {values, exponents}; }
    template <unsigned Run, unsigned Others>
    Line<Number, Run, Others> line(unsigned index) const {
      return {reinterpret_cast<const Number*>(values) + index * Run,
              reinterpret_cast<const int16_t*>(exponents) + index * Run};
    }
  };

  int16_t leastExponent(ir::Element element) const {
    return leastExponentOf(product_.widensToHalves ? ir::Element::F16 : element);
  }

  static Numbers* unpackWords(ir::Element element, Vector<Word> words, Numbers* next) {
#pragma unroll
    for (unsigned at = 0; at < kPerWord; ++at)
      *next++ = widen<Number, Bits>(element, Vector<Word>(words >> at * Bits));
    return next;
  }

  void findExponentsOfLines(ir::Element element, Unpacked& lines) const {
    if constexpr (kIsSingle) {
      const int16_t least = leastExponent(element);
      for (unsigned k = 0; aligns_ && k < length_; k += 2) {
        const Vector<uint32_t> tops =
            topOf<Bits>(lines.values[k]) >> 16 | (topOf<Bits>(lines.values[k + 1]) & 0xffff0000);
        lines.exponents[k / 2] = exponentsOf(__builtin_bit_cast(Pairs, tops), least);
      }
    }
  }

  /// `count` elements that follow each other, to `right_`.
  void unpackInOrder(ir::Element element, const std::byte* from, unsigned count) {
    for (unsigned at = 0; at < count / kLines; ++at, from += 2 * Bits)
      right_.values[at] = widen<Number, Bits>(element, codesAt<Word, Bits>(from));
    if constexpr (kIsSingle) {
      const int16_t least = leastExponent(element);
      for (unsigned at = 0; aligns_ && at < count / kLines; at += 2) {
        const auto low = __builtin_bit_cast(Pairs, topOf<Bits>(right_.values[at]));
        const auto high = __builtin_bit_cast(Pairs, topOf<Bits>(right_.values[at + 1]));
        const Pairs tops = [&]<int... Index>(std::integer_sequence<int, Index...>) {
          return __builtin_shufflevector(low, high, 2 * Index + 1 ...);
        }(std::make_integer_sequence<int, 2 * kLines>());
        right_.exponents[at / 2] = exponentsOf(tops, least);
      }
    }
  }

  void readRows(const std::byte* upper, const std::byte* lower, size_t step) {
    Numbers* next = left_.values;
    for (unsigned tile = 0; tile < (product_.isSparse ? length_ / 2 : length_) / (4 * kPerWord);
         ++tile) {
      for (const Vector<Word>& run : runsOf<Word>(upper + tile * step, lower + tile * step).of)
        next = unpackWords(product_.a, run, next);
    }
    for (Numbers* each = left_.values; product_.negates && each != next; ++each) *each = -*each;
    if constexpr (sizeof(Number) == 4) {
      if (product_.isSparse) spreadRows();
    }
    findExponentsOfLines(product_.a, left_);
  }

  /// Four bits of metadata say which two quarters of a chunk are there.
  [[gnu::noinline]] void spreadRows() {
    const unsigned length = product_.chunkLength();
    const Numbers absent = as<Number>(Vector<uint32_t>(kIsSingle ? kAbsent : 0));
    for (unsigned chunk = length_ / length; chunk-- > 0;) {
      const auto indices =
          readAt<Vector<uint32_t>>(matrices_.metadata + chunk / 8 * sizeof(Numbers)) >>
          chunk % 8 * 4;
      Numbers stored[4];
      for (unsigned at = 0; at < length / 2; ++at)
        stored[at] = left_.values[chunk * length / 2 + at] + 0;
      for (unsigned at = 0; at < length; ++at) {
        const unsigned quarter = at * 4 / length;
        const unsigned inPair = length == 8 ? at % 2 : 0;
        left_.values[chunk * length + at] = (indices & 3) == quarter ? stored[inPair]
                                            : length == 2            ? absent
                                            : (indices >> 2 & 3) == quarter
                                                ? stored[length / 4 + inPair]
                                                : absent;
      }
    }
  }

  /// Adds the products of `left_` with each of the columns, the first of which is `firstColumn`.
  template <unsigned Count, bool MayAlign = true, class Column>
  void accumulate(const Column* columns, Numbers* sums, unsigned firstColumn = 0) const {
    Numbers own[Count];
    const auto addAll = [&](auto step) {
      for (unsigned k = 0; k < length_; k += kPerWord) {
#pragma unroll
        for (unsigned at = 0; at < Count * kPerWord; ++at) {
          Numbers& sum = own[at % Count];
          sum = step(left_.values[k + at / Count], columns[at % Count].from(k).value(at / Count),
                     sum);
        }
      }
    };
    if constexpr (std::is_integral_v<Number>) {
      for (Numbers& sum : own) sum = 0;
      addAll([&](Numbers x, Numbers y, Numbers sum) {
        return sum +
               (Bits != 32 ? x * y : __builtin_elementwise_popcount(product_.xors ? x ^ y : x & y));
      });
      // Products of small integers cannot overflow, so only their sum with C needs saturating.
      for (unsigned at = 0; at < Count; ++at) {
        sums[at] = !product_.saturates ? sums[at] + own[at]
                                       : as<uint32_t>(__builtin_elementwise_add_sat(
                                             as<int32_t>(sums[at]), as<int32_t>(own[at])));
      }
    } else {
      if constexpr (kIsSingle && MayAlign) {
        if (aligns_) return addInBlocks<Count>(columns, sums, firstColumn);
      }
      for (unsigned at = 0; at < Count; ++at) own[at] = sums[at];
      if (kIsSingle || product_.rounding == ir::Rounding::NearestEven) {
        addAll(
            [](Numbers x, Numbers y, Numbers sum) { return __builtin_elementwise_fma(x, y, sum); });
      } else {
        addAll([&](Numbers x, Numbers y, Numbers sum) { return addWithRounding(x, y, sum); });
      }
      for (unsigned at = 0; at < Count; ++at) sums[at] = withCanonicalNans(own[at]);
    }
  }

  Numbers withCanonicalNans(Numbers sums) const {
    const Vector<Word> nan = kIsSingle ? program_.nans.f32 : program_.nans.f64;
    return as<Number>(sums <= __builtin_inff() ? as<Word>(sums) : nan);
  }

  [[gnu::noinline]] Numbers addWithRounding(Numbers x, Numbers y, Numbers sum) const {
    const ir::PureOperation fma{ir::Opcode::FFma, ir::Type::B64, product_.rounding};
    Vector<Word> bits = as<Word>(sum);
    for (unsigned line = 0; line < kLines; ++line)
      bits[line] =
          ir::evaluate(fma, program_.nans, as<Word>(x)[line], as<Word>(y)[line], bits[line]);
    return as<Number>(bits);
  }

  template <unsigned Count, class Column>
  void addInBlocks(const Column* columns, Floats* sums, unsigned firstColumn) const {
    if (Bits <= 8 && product_.scales != 0) return addScaled<Count>(columns, sums, firstColumn);
    if constexpr (Bits == 8) {
      if (product_.widensToHalves) return addAsHalves<Count>(columns, sums);
    }
    if constexpr (Bits != 4) {
      for (unsigned first = 0; first < length_; first += rule_.length)
        addBlock<2, Count>(columns, first, sums);
    }
  }

  template <unsigned Step, unsigned Count, class Column>
  void addBlock(const Column* whole, unsigned first, Floats* sums) const {
    const Lines<float> rows = left_.lines().from(first);
    Column columns[Count];
    for (unsigned at = 0; at < Count; ++at) columns[at] = whole[at].from(first);
    const auto tryLength = [&]<unsigned Length>() {
      if constexpr (Length < 4 || (Bits == 8 && Length < 16) || Length > 32) {
        return false;
      } else {
        return rule_.length == Length &&
               addQuickly<Length, Step, Count>(rows, columns, rule_, sums);
      }
    };
    if (tryLength.template operator()<256 / Bits>() ||
        tryLength.template operator()<128 / Bits>() || tryLength.template operator()<64 / Bits>() ||
        tryLength.template operator()<512 / Bits>())
      return;
    for (unsigned at = 0; at < Count; ++at)
      sums[at] = addExactly(rows, whole[at].from(first), Step, rule_, sums[at], nullptr);
  }

  /// The low half of each register makes one block of halves, and the high half another.
  template <unsigned Count, class Column>
  [[gnu::noinline]] void addAsHalves(const Column* columns, Floats* sums) const {
    Floats own[Count] = {};
    if (length_ == rule_.length) addBlock<2, Count>(columns, 0, own);
    for (unsigned first = 0; length_ != rule_.length && first < 4; first += 2)
      addBlock<4, Count>(columns, first, own);
    for (unsigned at = 0; at < Count; ++at) {
      const Floats sum = sums[at] + own[at];
      sums[at] = withCanonicalNans(rule_.sumsHalves ? roundToHalves(sum) : sum);
    }
  }

  template <unsigned Count, class Column>
  [[gnu::noinline]] void addScaled(const Column* columns, Floats* sums,
                                   unsigned firstColumn) const {
    constexpr unsigned kGroups = Bits == 4 ? 4 : 1;
    const auto ofRows = readAt<Vector<uint32_t>>(matrices_.scalesOfA);
    for (unsigned at = 0; at < Count; ++at) {
      const Vector<uint32_t> ofColumn =
          readAt<uint32_t>(matrices_.scalesOfB + 4 * (firstColumn + 2 * at));
      Scale scales[kGroups];
      for (unsigned group = 0; group < kGroups; ++group) {
        const unsigned shift = group * product_.scales / kGroups * 8;
        const Scale left = scaleOf(ofRows >> shift, product_.hasE4m3Scales);
        const Scale right = scaleOf(ofColumn >> shift, product_.hasE4m3Scales);
        scales[group] = {left.factor * right.factor, left.exponent + right.exponent};
      }
      sums[at] = addExactly(left_.lines(), columns[at], 2, rule_, sums[at], scales);
    }
  }

  void multiplyTiles() {
    const unsigned down = product_.m / 8;
    for (unsigned upper = 0; upper < down; upper += 2) {
      const unsigned lower = down == 1 ? upper : upper + 1;
      readRows(matrices_.a + upper * kTileBytes, matrices_.a + lower * kTileBytes,
               down * kTileBytes);
      for (unsigned tile = 0; tile < product_.n / 8; ++tile) {
        unpackInOrder(product_.b, matrices_.b + tile * length_ * Bits, 8 * length_);
        std::byte* first = matrices_.sums + 2 * tile * down * kTileBytes;
#pragma nounroll
        for (unsigned odd = 0; odd < 2; ++odd)
          multiplyRuns(8 * tile + odd, first + (2 * upper + odd) * kTileBytes,
                       first + (2 * lower + odd) * kTileBytes);
      }
    }
  }

  /// Every other column of a tile, from `firstColumn`.
  void multiplyRuns(unsigned firstColumn, std::byte* upper, std::byte* lower) const {
    const auto columnOf = [&](unsigned run) {
      return matrices_.sums + (firstColumn + 2 * run) * sizeof(Numbers);
    };
    Runs<Number> sums;
    if (!matrices_.hasSumsInColumns) {
      sums = runsOf<Number>(upper, lower);
    } else {
      for (unsigned run = 0; run < 4; ++run) sums.of[run] = readAt<Numbers>(columnOf(run));
    }
    Line<Number, 4 * kPerWord, 8> columns[4];
    for (unsigned run = 0; run < 4; ++run)
      columns[run] = right_.template line<4 * kPerWord, 8>(firstColumn % 2 + 2 * run);
    accumulate<4>(columns, sums.of, firstColumn);
    if (!matrices_.hasSumsInColumns) return writeRuns(sums, upper, lower);
    for (unsigned run = 0; run < 4; ++run) writeAt(columnOf(run), sums.of[run]);
  }

  /// Here the vectors are of B's columns.
  void multiplyInGroup(unsigned group) {
    const auto offsetOf = [&](unsigned index) {
      return (index * program_.lanes + group * kLines) * sizeof(Word);
    };
    const auto read = [&](ir::Element element, const std::byte* from, Unpacked& lines) {
      for (unsigned at = 0; at < length_ / kPerWord; ++at)
        unpackWords(element, readAt<Vector<Word>>(from + offsetOf(at)),
                    lines.values + at * kPerWord);
      findExponentsOfLines(element, lines);
    };
    read(product_.a, matrices_.a, right_);
    read(product_.b, matrices_.b, left_);
    const bool isOwn = product_.fragments == ir::Fragments::OwnLane;
    const unsigned step = program_.lanes / kLines;
    const unsigned count = isOwn ? 1 : kLines / step;
    Numbers sums[8];
    for (unsigned at = 0; at < count; ++at)
      sums[at] = readAt<Numbers>(matrices_.sums + offsetOf(at));
    if (isOwn) {
      const Lines<Number> partners = right_.lines();
      if constexpr (Bits == 16) accumulate<1>(&partners, sums);
    } else {
      for (unsigned first = 0; first < count; first += 4)
        multiplyColumns(group + first * step, step, sums + first);
    }
    for (unsigned at = 0; at < count; ++at) writeAt(matrices_.sums + offsetOf(at), sums[at]);
  }

  void multiplyColumns(unsigned firstRow, unsigned step, Numbers* sums) const {
    Line<Number, 1, kLines> rows[4];
    for (unsigned at = 0; at < 4; ++at)
      rows[at] = right_.template line<1, kLines>(firstRow + at * step);
    accumulate<4, /*MayAlign=*/false>(rows, sums);
  }

  const ir::MatrixProduct product_;
  const ir::Program& program_;
  const Matrices matrices_;
  const unsigned length_;
  const bool aligns_;
  const Rule rule_{aligns_ ? product_ : ir::MatrixProduct{.summation = ir::Summation::Volta}};
  Unpacked left_;
  Unpacked right_;
};

}  // namespace

template <>
void multiplyAt<LOCKSTEP_SIMD_LEVEL>(ir::MatrixProduct product, const ir::Program& program,
                                     const Matrices& matrices) {
  if (product.fragments == ir::Fragments::Blocks)
    return MatrixCore(product, matrices,
                      product.a == ir::Element::F64 ? program.nans.f64 : program.nans.f32)
        .run();
  const auto run = [&]<class Number, unsigned Bits>() {
    Multiplication<Number, Bits>(product, program, matrices).run();
  };
  const bool ofFloats = isFloat(product.a);
  switch (bitWidth(product.a)) {
    case 1:
      return run.operator()<uint32_t, 32>();
    case 4:
      return ofFloats ? run.operator()<float, 4>() : run.operator()<uint32_t, 4>();
    case 8:
      return ofFloats ? run.operator()<float, 8>() : run.operator()<uint32_t, 8>();
    case 16:
      return run.operator()<float, 16>();
    case 32:
      return run.operator()<float, 32>();
    default:
      return run.operator()<double, 64>();
  }
}

}  // namespace lockstep::engine
