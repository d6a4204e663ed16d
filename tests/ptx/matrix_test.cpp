#include <fmt/core.h>

#include <array>
#include <cmath>

#include "isa/ptx/data_type.h"
#include "ptx/kernel_fixture.h"
#include "support/bits.h"

namespace lockstep::ptx {
namespace {

/// Small whole numbers, which every format holds and sums exactly.
int valueAt(unsigned matrix, unsigned row, unsigned column, const DataType& type) {
  const unsigned mixed = (row * 2654435761U + column * 40503U + matrix * 977U) * 2246822519U >> 20;
  if (type.bits == 1) return static_cast<int>(mixed % 2);
  return static_cast<int>(mixed % 7) - (type.isFloat() || type.isSigned() ? 3 : 0);
}

uint64_t encode(int value, const DataType& type) {
  if (!type.isFloat()) return value & lowBits(type.bits);
  if (type.bits == 64) return f64(value);
  if (type.bits == 32 || type.name == "bf16")
    return f32(static_cast<float>(value)) >> (32 - type.bits);
  if (value == 0) return 0;
  const int fractionBits = type.name == "f16" ? 10 : type.name == "e4m3" ? 3 : 2;
  const int exponent = std::ilogb(value);
  const int biased = exponent + (type.name == "e4m3" ? 7 : 15);
  const uint64_t significand = std::abs(value) << fractionBits >> exponent;
  return (value < 0 ? uint64_t{1} << (type.bits - 1) : 0) + ((biased - 1) << fractionBits) +
         significand;
}

struct Product {
  unsigned m, n, k;
  std::string multiplicand;
  std::string accumulator;
  std::string_view extra = {};

  DataType ab() const { return *findType(multiplicand); }
  DataType cd() const { return *findType(accumulator); }
  int a(unsigned row, unsigned column) const { return valueAt(0, row, column, ab()); }
  int b(unsigned row, unsigned column) const { return valueAt(1, row, column, ab()); }
  int c(unsigned row, unsigned column) const { return valueAt(2, row, column, cd()); }
  int d(unsigned row, unsigned column) const {
    int sum = c(row, column);
    for (unsigned i = 0; i < k; ++i)
      sum += ab().bits == 1 ? a(row, i) ^ b(i, column) : a(row, i) * b(i, column);
    return sum;
  }
};

/// A, B, C and D, each in a region of its own.
struct Image {
  static constexpr unsigned kRegionBytes = 4096;

  std::vector<uint32_t> words = std::vector<uint32_t>(kRegionBytes);

  void put(unsigned region, unsigned index, const DataType& type, int value) {
    const uint64_t bits = encode(value, type);
    for (unsigned bit = 0; bit < type.bits; ++bit) {
      const size_t at = region * kRegionBytes * 8 + index * type.bits + bit;
      words[at / 32] |= (bits >> bit & 1) << at % 32;
    }
  }
};

/// Registers of their own for each region.
std::string registers(unsigned region, unsigned bits, const DataType& type) {
  const bool wide = type.bits == 64;
  std::string list;
  for (unsigned index = 0; index < bits / (wide ? 64 : 32); ++index) {
    list += fmt::format("{}{}{}", index == 0 ? "{" : ", ", wide ? "d" : "r",
                        region * (wide ? 4 : 8) + index);
  }
  return list + "}";
}

/// Moves each lane's registers from or to its 32 bytes of a region.
std::string move(unsigned region, unsigned bits, const DataType& type) {
  const unsigned width = type.bits == 64 ? 64 : 32;
  std::string code;
  for (unsigned index = 0; index < bits / width; ++index) {
    const std::string name =
        fmt::format("{}{}", width == 64 ? "d" : "r", region * 256 / width + index);
    const std::string address =
        fmt::format("[mine+{}]", region * Image::kRegionBytes + index * width / 8);
    code += region == 3 ? fmt::format("st.b{} {}, {};", width, address, name)
                        : fmt::format("ld.b{} {}, {};", width, name, address);
  }
  return code;
}

class Matrix : public KernelTest {
 public:
  /// Runs an mma whose lanes each have that many elements of A, B and C.
  std::vector<uint32_t> runMma(const std::string& name, const Image& image, const DataType& ab,
                               const DataType& c, const DataType& d, unsigned inA, unsigned inB,
                               unsigned inC) {
    return run("mad.wide.u32 mine, tid, 32, data;" + move(0, inA * ab.bits, ab) +
                   move(1, inB * ab.bits, ab) + move(2, inC * c.bits, c) +
                   fmt::format("{} {}, {}, {}, {};", name, registers(3, inC * d.bits, d),
                               registers(0, inA * ab.bits, ab), registers(1, inB * ab.bits, ab),
                               registers(2, inC * c.bits, c)) +
                   move(3, inC * d.bits, d),
               image.words, 32);
  }
};
LOCKSTEP_TEST_ON_EACH_ENGINE(Matrix);

unsigned slot(unsigned lane, unsigned element, const DataType& type) {
  return lane * 256 / type.bits + element;
}

TEST_P(Matrix, MmaUsesTheManualsFragments) {
  for (const Product& p : std::vector<Product>{{16, 8, 16, "f16", "f32"},
                                               {16, 8, 8, "f16", "f16"},
                                               {16, 8, 16, "bf16", "f32"},
                                               {16, 8, 8, "tf32", "f32"},
                                               {8, 8, 4, "f64", "f64"},
                                               {16, 8, 32, "e4m3", "f32"},
                                               {16, 8, 16, "s8", "s32", ".satfinite"},
                                               {8, 8, 32, "u4", "s32"},
                                               {16, 8, 256, "b1", "s32", ".xor.popc"}}) {
    const unsigned perRegister = std::max(32 / p.ab().bits, 1U);
    const unsigned inA = p.m * p.k / 32;
    const unsigned inB = p.k * p.n / 32;
    const unsigned inC = p.m * p.n / 32;
    Image image;
    Image expected;
    for (unsigned lane = 0; lane < 32; ++lane) {
      const unsigned group = lane / 4;
      const auto k = [&](unsigned step, unsigned i) {
        return (step * 4 + lane % 4) * perRegister + i % perRegister;
      };
      for (Image* target : {&image, &expected}) {
        for (unsigned i = 0; i < inA; ++i) {
          const unsigned word = i / perRegister;
          target->put(0, slot(lane, i, p.ab()), p.ab(), p.a(group + word % 2 * 8, k(word / 2, i)));
        }
        for (unsigned i = 0; i < inB; ++i)
          target->put(1, slot(lane, i, p.ab()), p.ab(), p.b(k(i / perRegister, i), group));
        for (unsigned i = 0; i < inC; ++i)
          target->put(2, slot(lane, i, p.cd()), p.cd(),
                      p.c(group + i / 2 * 8, lane % 4 * 2 + i % 2));
      }
      for (unsigned i = 0; i < inC; ++i)
        expected.put(3, slot(lane, i, p.cd()), p.cd(),
                     p.d(group + i / 2 * 8, lane % 4 * 2 + i % 2));
    }
    const std::string name = fmt::format("mma.sync.aligned.m{0}n{1}k{2}.row.col.{3}.{4}.{4}.{3}{5}",
                                         p.m, p.n, p.k, p.accumulator, p.multiplicand, p.extra);
    EXPECT_TRUE(runMma(name, image, p.ab(), p.cd(), p.cd(), inA, inB, inC) == expected.words)
        << name;
  }
}

TEST_P(Matrix, SparseMmaPlacesAByItsMetadata) {
  for (const Product& p : std::vector<Product>{{16, 8, 16, "f16", "f32"},
                                               {16, 8, 32, "bf16", "f32"},
                                               {16, 8, 16, "tf32", "f32"},
                                               {16, 8, 32, "u8", "s32"},
                                               {16, 8, 64, "s8", "s32"},
                                               {16, 8, 64, "s4", "s32"}}) {
    const DataType type = p.ab();
    const unsigned perRegister = 32 / type.bits;
    const unsigned chunkLength = type.bits == 32 ? 2 : type.bits == 4 ? 8 : 4;
    const unsigned chunks = p.k / chunkLength;
    const unsigned selector = 16 / chunks - 1;
    const auto pattern = [&](unsigned row, unsigned chunk) {
      constexpr std::array<unsigned, 6> kPatterns{0b0100, 0b1110, 0b1000, 0b1001, 0b1100, 0b1101};
      return kPatterns[(row / 3 + row + chunk) % (type.bits == 32 ? 2 : 6)];
    };
    // The column of A in which a row's stored element lies.
    const auto columnOf = [&](unsigned row, unsigned stored) {
      const unsigned chunk = stored * 2 / chunkLength;
      const unsigned bits = pattern(row, chunk);
      if (type.bits == 32) return chunk * 2 + (bits == 0b1110 ? 1 : 0);
      if (type.bits == 4) return chunk * 8 + (bits >> (stored & 2) & 3) * 2 + stored % 2;
      return chunk * 4 + (bits >> stored % 2 * 2 & 3);
    };
    Image image;
    std::vector<uint32_t> expected;
    for (unsigned lane = 0; lane < 32; ++lane) {
      const unsigned group = lane / 4;
      const auto k = [&](unsigned step, unsigned i) {
        return (step * 4 + lane % 4) * perRegister + i % perRegister;
      };
      for (unsigned i = 0; i < p.k / 4; ++i) {
        const unsigned word = i / perRegister;
        image.put(0, slot(lane, i, type), type, p.a(group + word % 2 * 8, k(word / 2, i)));
        image.put(1, slot(lane, i, type), type, p.b(k(word, i), group));
      }
      const unsigned word = lane % 4 - selector * chunks / 4;
      for (unsigned nibble = 0; nibble < 8 && word < 4; ++nibble) {
        const unsigned bits = type.bits >= 16
                                  ? pattern(group + nibble / 4 * 8, word * 4 + nibble % 4)
                                  : pattern(group + word % 2 * 8, word / 2 * 8 + nibble);
        image.put(2, lane * 64 + nibble, *findType("u4"), static_cast<int>(bits));
      }
      for (unsigned i = 0; i < 4; ++i) {
        const unsigned row = group + i / 2 * 8;
        int sum = 0;
        for (unsigned j = 0; j < p.k / 2; ++j)
          sum += p.a(row, j) * p.b(columnOf(row, j), lane % 4 * 2 + i % 2);
        expected.push_back(encode(sum, p.cd()));
      }
    }
    const unsigned bits = p.k / 4 * type.bits;
    const std::string code = fmt::format(
        "mma.sp::ordered_metadata.sync.aligned.m16n8k{0}.row.col.{1}.{2}.{2}.{1} "
        "{{r24, r25, r26, r27}}, {3}, {4}, {{r40, r40, r40, r40}}, r16, {5};",
        p.k, p.accumulator, p.multiplicand, registers(0, bits, type), registers(1, bits, type),
        selector);
    std::vector<uint32_t> result =
        run("mad.wide.u32 mine, tid, 32, data; mov.b32 r40, 0;" + move(0, bits, type) +
                move(1, bits, type) + move(2, 32, kU32) + code +
                "mad.wide.u32 mine, tid, 16, data; st.v4.b32 [mine], {r24, r25, r26, r27};",
            image.words, 32);
    result.resize(expected.size());
    EXPECT_EQ(result, expected) << code;
  }
}

TEST_P(Matrix, VoltasMmaWorksInQuadPairs) {
  const Product p{8, 8, 4, "f16", "f32"};
  const DataType half = p.ab();
  for (const auto& [byRows, c, d] :
       {std::tuple{true, half, half}, {false, kF32, kF32}, {true, half, kF32}}) {
    Image image;
    Image expected;
    for (unsigned lane = 0; lane < 32; ++lane) {
      // Each of the four products takes other rows and columns of the same large matrices.
      const unsigned base = lane % 16 / 4 * 8;
      const unsigned high = base + (lane < 16 ? 0 : 4);
      const auto row = [&](const DataType& type, unsigned i) {
        return high + (type.bits == 16 ? lane % 4 : (lane & 1) + (i & 2));
      };
      const auto column = [&](const DataType& type, unsigned i) {
        return base + (type.bits == 16 ? i : (i & 4) + (lane & 2) + (i & 1));
      };
      for (Image* target : {&image, &expected}) {
        for (unsigned i = 0; i < 4; ++i) {
          target->put(0, slot(lane, i, half), half,
                      byRows ? p.a(high + lane % 4, i) : p.a(high + i, lane % 4));
          target->put(1, slot(lane, i, half), half,
                      byRows ? p.b(lane % 4, high + i) : p.b(i, high + lane % 4));
        }
        for (unsigned i = 0; i < 8; ++i)
          target->put(2, slot(lane, i, c), c, p.c(row(c, i), column(c, i)));
      }
      for (unsigned i = 0; i < 8; ++i)
        expected.put(3, slot(lane, i, d), d, p.d(row(d, i), column(d, i)));
    }
    const std::string name = fmt::format("mma.sync.aligned.m8n8k4.{0}.{0}.{1}.f16.f16.{2}",
                                         byRows ? "row" : "col", d.name, c.name);
    EXPECT_TRUE(runMma(name, image, half, c, d, 4, 4, 8) == expected.words) << name;
  }
}

TEST_P(Matrix, WmmaMultipliesMatricesInMemory) {
  // Whether A and the accumulators are stored by rows; B is stored the other way.
  for (const auto& [p, byRows] :
       std::vector<std::pair<Product, bool>>{{{16, 16, 16, "f16", "f32"}, true},
                                             {{8, 32, 16, "f16", "f16"}, false},
                                             {{32, 8, 16, "bf16", "f32"}, true},
                                             {{16, 16, 8, "tf32", "f32"}, false},
                                             {{32, 8, 16, "s8", "s32"}, false},
                                             {{8, 8, 4, "f64", "f64"}, true},
                                             {{8, 8, 32, "s4", "s32"}, true},
                                             {{8, 8, 128, "b1", "s32", ".xor.popc"}, true}}) {
    constexpr unsigned kStride = 32;
    const auto place = [&](unsigned i, unsigned j, unsigned rows, unsigned columns) {
      return byRows ? i * columns + j : j * rows + i;
    };
    Image image;
    for (unsigned i = 0; i < p.m * p.k; ++i)
      image.put(0, place(i / p.k, i % p.k, p.m, p.k), p.ab(), p.a(i / p.k, i % p.k));
    for (unsigned i = 0; i < p.n * p.k; ++i)
      image.put(1, place(i / p.k, i % p.k, p.n, p.k), p.ab(), p.b(i % p.k, i / p.k));
    for (unsigned i = 0; i < p.m * p.n; ++i)
      image.put(2, place(i / p.n, i % p.n, p.m, p.n), p.cd(), p.c(i / p.n, i % p.n));
    Image expected = image;
    for (unsigned i = 0; i < p.m * p.n; ++i)
      expected.put(3, place(i / p.n, i % p.n, kStride, kStride), p.cd(), p.d(i / p.n, i % p.n));

    const bool halves = p.multiplicand == "f16";
    const std::string code = fmt::format(
        R"(
      wmma.load.a.sync.aligned.{one}.{shape}.global.{ab} {a}, [data];
      wmma.load.b.sync.aligned.{other}.{shape}.{ab} {b}, [data+4096];
      wmma.load.c.sync.aligned.{one}.{shape}.global.{cd} {c}, [data+8192];
      wmma.mma{extra}.sync.aligned.{one}.{other}.{shape}.{cd}{spelt}.{cd} {c}, {a}, {b}, {c};
      wmma.store.d.sync.aligned.{one}.{shape}.global.{cd} [data+12288], {c}, {stride};)",
        fmt::arg("one", byRows ? "row" : "col"), fmt::arg("other", byRows ? "col" : "row"),
        fmt::arg("shape", fmt::format("m{}n{}k{}", p.m, p.n, p.k)), fmt::arg("ab", p.multiplicand),
        fmt::arg("cd", p.accumulator),
        fmt::arg("spelt", halves ? "" : fmt::format(".{0}.{0}", p.multiplicand)),
        fmt::arg("extra", p.extra), fmt::arg("stride", kStride),
        fmt::arg("a", registers(0, halves ? 256 : p.m * p.k * p.ab().bits / 32, p.ab())),
        fmt::arg("b", registers(1, halves ? 256 : p.n * p.k * p.ab().bits / 32, p.ab())),
        fmt::arg("c", registers(2, p.m * p.n * p.cd().bits / 32, p.cd())));
    EXPECT_TRUE(run(code, image.words, 32) == expected.words) << code;
  }
}

TEST_P(Matrix, TilesOfHalvesAreLoadedAndTransposed) {
  // Half i of shared memory holds i, and the lanes give the addresses of its rows backwards.
  const std::string fill = R"(
    .shared .align 16 .b16 s[256]; mov.u32 r8, s; mad.lo.u32 r9, tid, 16, r8;
    mad.lo.u32 r1, tid, 0x80008, 0x10000; add.u32 r2, r1, 0x20002; add.u32 r3, r2, 0x20002; add.u32 r4, r3, 0x20002;
    st.shared.v4.b32 [r9], {r1, r2, r3, r4}; bar.sync 0; mad.lo.s32 r9, tid, -16, r8; add.u32 r9, r9, 496;)";
  const auto at = [](unsigned tile, unsigned row, unsigned column) {
    return (31 - 8 * tile - row) * 8 + column;
  };
  const auto straight = [&](uint32_t lane) {
    return at(1, lane / 4, lane % 4 * 2) | at(1, lane / 4, lane % 4 * 2 + 1) << 16;
  };
  const auto transposed = [&](uint32_t lane) {
    return at(1, lane % 4 * 2, lane / 4) | at(1, lane % 4 * 2 + 1, lane / 4) << 16;
  };
  const std::string load = "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {r1, r0, r2, r3}, [r9];";
  expectPerThread(fill + load, 32, straight);
  expectPerThread(fill + "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {r1, r0}, [r9];", 32,
                  transposed);
  expectPerThread(fill + load + "movmatrix.sync.aligned.m8n8.trans.b16 r0, r0;", 32, transposed);
  expectPerThread(
      fill + load + "stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [r9], {r1, r0};" + load, 32,
      transposed);
}

}  // namespace
}  // namespace lockstep::ptx
