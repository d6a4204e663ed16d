// Built once for each SIMD level. Every layout is first turned into lines side by side, so that one
// routine serves them all: a vector of one matrix times an element of the other.
#include "ir/evaluate.h"
#include "virtual_gpu/engine/matrix/lines.h"
#include "virtual_gpu/engine/matrix/products.h"

namespace lockstep::engine {
namespace {

constexpr unsigned kLongestLine = 128;

/// `Number` is float, double or uint32_t.
template <class Number>
class Multiplication {
 public:
  Multiplication(ir::MatrixProduct product, const ir::Program& program, std::byte* rows)
      : product_(product),
        program_(program),
        rows_(rows),
        registers_(registersOf(product, program.lanes)) {}

  void run() {
    if (product_.fragments == ir::Fragments::Tiles) return multiplyTiles();
    for (unsigned group = 0; group < program_.lanes / kLines; ++group) multiplyInGroup(group);
  }

 private:
  using Word = std::conditional_t<sizeof(Number) == 8, uint64_t, uint32_t>;
  using Numbers = Vector<Number>;

  std::byte* row(unsigned operand) const { return rows_ + operand * program_.lanes * sizeof(Word); }

  /// `partner(sum, k)` is what left[k] is multiplied by for that sum.
  template <unsigned Count, class Partner>
  void accumulate(Numbers* sums, unsigned length, Partner partner) const {
    Numbers own[Count];
    const auto addAll = [&](auto step) {
      for (unsigned sum = 0; sum < Count; ++sum) own[sum] = sums[sum];
      for (unsigned k = 0; k < length; ++k) {
#pragma unroll
        for (unsigned sum = 0; sum < Count; ++sum)
          own[sum] = step(left_[k], Numbers(partner(sum, k)), own[sum]);
      }
    };
    if constexpr (std::is_integral_v<Number>) {
      if (product_.a != ir::Element::B1) {
        addAll([](Numbers x, Numbers y, Numbers sum) { return sum + x * y; });
      } else {
        addAll([&](Numbers x, Numbers y, Numbers sum) {
          return sum + __builtin_elementwise_popcount(product_.xors ? x ^ y : x & y);
        });
      }
      for (unsigned sum = 0; sum < Count; ++sum) sums[sum] = own[sum];
    } else {
      if (sizeof(Number) == 4 || product_.rounding == ir::Rounding::NearestEven) {
        addAll(
            [](Numbers x, Numbers y, Numbers sum) { return __builtin_elementwise_fma(x, y, sum); });
      } else {
        addAll([&](Numbers x, Numbers y, Numbers sum) { return addWithRounding(x, y, sum); });
      }
      const Vector<Word> nan = sizeof(Number) == 4 ? program_.nans.f32 : program_.nans.f64;
      for (unsigned sum = 0; sum < Count; ++sum) {
        const Numbers result = own[sum];
        sums[sum] = as<Number>(result <= __builtin_inff() ? as<Word>(result) : nan);
      }
    }
  }

  [[gnu::noinline]] Numbers addWithRounding(Numbers x, Numbers y, Numbers sum) const {
    const ir::PureOperation fma{ir::Opcode::FFma, ir::Type::B64, product_.rounding};
    Vector<Word> bits = as<Word>(sum);
    for (unsigned line = 0; line < kLines; ++line)
      bits[line] =
          ir::evaluate(fma, program_.nans, as<Word>(x)[line], as<Word>(y)[line], bits[line]);
    return as<Number>(bits);
  }

  static Number elementOf(const Numbers& numbers, unsigned line) {
    return reinterpret_cast<const Number*>(&numbers)[line];
  }

  /// Unpacks 16 lines from `count` pairs of tiles, and gives their length.
  unsigned readTiles(ir::Element element, unsigned upper, unsigned lower, unsigned step,
                     unsigned count, Numbers* lines) const {
    Numbers* next = lines;
    for (unsigned tile = 0; tile < count; ++tile) {
      for (const Vector<Word>& run :
           runsOf<Word>(row(upper + tile * step), row(lower + tile * step)).of)
        next = unpack(element, run, next);
    }
    return next - lines;
  }

  void multiplyTiles() {
    const unsigned down = product_.m / 8;
    const unsigned across = product_.n / 8;
    const unsigned perColumn = registers_.b / across;
    for (unsigned upper = 0; upper < down; upper += 2) {
      const unsigned lower = down == 1 ? upper : upper + 1;
      const unsigned length = readTiles(product_.a, upper, lower, down, registers_.a / down, left_);
      for (unsigned tile = 0; tile < across; ++tile) {
        const unsigned first = registers_.a + tile * perColumn;
        if (tile % 2 == 0)
          readTiles(product_.b, first, across == 1 ? first : first + perColumn, 1, perColumn,
                    right_);
        for (unsigned odd = 0; odd < 2; ++odd) {
          const auto sumsOf = [&](unsigned part) {
            return row(registers_.firstSum() + 2 * (tile * down + part) + odd);
          };
          Runs<Number> sums = runsOf<Number>(sumsOf(upper), sumsOf(lower));
          accumulateRuns(sums, length, tile % 2 * 8 + odd);
          writeRuns(sums, sumsOf(upper), sumsOf(lower));
        }
      }
    }
  }

  /// Each run has every other column from `first` on.
  void accumulateRuns(Runs<Number>& sums, unsigned length, unsigned first) const {
    if (product_.isSparse) return accumulateSparse(sums, length, first);
    accumulate<4>(sums.of, length,
                  [&](unsigned run, unsigned k) { return elementOf(right_[k], first + 2 * run); });
  }

  /// A row is cut into chunks. Four bits of metadata say which two quarters of a chunk are there.
  [[gnu::noinline]] void accumulateSparse(Runs<Number>& sums, unsigned length,
                                          unsigned first) const {
    const unsigned bits = bitWidth(product_.a);
    const unsigned chunkLength = bits == 32 ? 2 : bits == 4 ? 8 : 4;
    const unsigned stored = chunkLength / 2;
    const std::byte* metadata = row(registers_.operands() - 1);
    const Runs<uint32_t> runs = runsOf<uint32_t>(metadata, metadata);
    const Vector<uint32_t>* words = runs.of + product_.selector * (product_.k / chunkLength / 4);
    const Vector<uint32_t> isLower{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
    // Two rows share a word of metadata if the elements are wide, and take one each otherwise.
    const auto indicesOf = [&](unsigned chunk) {
      if (bits >= 16) return words[chunk / 4] >> (16 * isLower + 4 * (chunk % 4));
      return (isLower != 0 ? words[chunk / 8 * 2 + 1] : words[chunk / 8 * 2]) >> 4 * (chunk % 8);
    };
    if constexpr (sizeof(Number) == 4) {
      Vector<uint32_t> quarters[kLongestLine / 2];
      for (unsigned k = 0; k < length; ++k)
        quarters[k] = indicesOf(k / stored) >> k % stored * 2 / stored * 2 & 3;
      accumulate<4>(sums.of, length, [&](unsigned run, unsigned k) {
        const Numbers* chunk = right_ + k / stored * chunkLength + (chunkLength == 8 ? k % 2 : 0);
        Numbers chosen = elementOf(chunk[0], first + 2 * run);
        for (unsigned other = 1; other < 4; ++other)
          chosen = quarters[k] == other
                       ? Numbers(elementOf(chunk[other * chunkLength / 4], first + 2 * run))
                       : chosen;
        return chosen;
      });
    }
  }

  void multiplyInGroup(unsigned group) {
    const auto place = [&](unsigned operand) { return row(operand) + group * sizeof(Numbers); };
    const auto read = [&](ir::Element element, unsigned first, Numbers* lines) {
      Numbers* next = lines;
      for (unsigned at = 0; at < registers_.a; ++at)
        next = unpack(element, readAt<Vector<Word>>(place(first + at)), next);
    };
    read(product_.a, 0, right_);
    read(product_.b, registers_.a, left_);
    Numbers sums[8];
    for (unsigned sum = 0; sum < registers_.sums; ++sum)
      sums[sum] = readAt<Numbers>(place(registers_.firstSum() + sum));
    if (product_.fragments == ir::Fragments::OwnLane) {
      accumulate<1>(sums, product_.k, [&](unsigned /*sum*/, unsigned k) { return right_[k]; });
    } else {
      const unsigned step = program_.lanes / kLines;
      for (unsigned first = 0; first < registers_.sums; first += 4)
        accumulate<4>(sums + first, product_.k, [&](unsigned sum, unsigned k) {
          return elementOf(right_[k], group + (first + sum) * step);
        });
    }
    for (unsigned sum = 0; sum < registers_.sums; ++sum)
      writeAt(place(registers_.firstSum() + sum), sums[sum]);
  }

  const ir::MatrixProduct product_;
  const ir::Program& program_;
  std::byte* const rows_;
  const ir::MatrixRegisters registers_;
  Numbers left_[kLongestLine];
  Numbers right_[kLongestLine];
};

}  // namespace

template <>
[[gnu::flatten]] void multiplyAt<LOCKSTEP_SIMD_LEVEL>(ir::MatrixProduct product,
                                                      const ir::Program& program, std::byte* rows) {
  if (product.a == ir::Element::F64) return Multiplication<double>(product, program, rows).run();
  if (isFloat(product.a)) return Multiplication<float>(product, program, rows).run();
  Multiplication<uint32_t>(product, program, rows).run();
}

}  // namespace lockstep::engine
