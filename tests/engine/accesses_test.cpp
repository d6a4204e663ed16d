#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "engine/kernel_builder.h"
#include "harness/gpu.h"

namespace lockstep::ir {
namespace {

using engine::FaultKind;
using testing::ElementsAre;

class Accesses : public harness::OnEachEngine {
 protected:
  /// The fault of 64 threads that each access `first` + 4 * thread, after a harmless first trip.
  std::optional<engine::Fault> faultOf(Access access, uint64_t harmless, uint64_t first,
                                       bool writes) {
    KernelBuilder k;
    const Variable trip = k.newVariable(Type::B32);
    k.set(trip, k.b32(0));
    k.repeat([&] {
      Value address = k.add(k.select(k.eq(k.get(trip), k.b32(0)), k.argument(0), k.argument(1)),
                            k.zeroExtend(k.mul(k.thread(), 4)));
      if (addressType(access.space) == Type::B32) address = k.truncate(address);
      if (writes) {
        k.store(access, address, std::array{k.b32(1)});
      } else {
        k.write(2, k.thread(), k.load(access, address)[0]);
      }
      k.set(trip, k.add(k.get(trip), 1));
      return k.ltU(k.get(trip), 2);
    });
    return gpu
        .tryRun(k.finish(), {.block = {64}, .sharedBytes = 256, .localBytes = 256},
                {harmless, first, gpu.allocate<uint32_t>(64)})
        .fault;
  }

  /// Lanes in turn apply `values` to one word. Gives what they saw, then what is left.
  std::vector<uint64_t> atomically(Access access, uint64_t start,
                                   const std::vector<uint64_t>& values,
                                   std::optional<uint64_t> expected = {}) {
    KernelBuilder k;
    const Type type = access.elementType();
    const auto narrowed = [&](Value value) {
      return type == Type::B32 ? k.truncate(value) : value;
    };
    const auto widened = [&](Value value) {
      return type == Type::B32 ? k.zeroExtend(value) : value;
    };
    const Value word = access.space == Space::Shared ? k.b32(8) : k.argument(2);
    const Access plain{.space = access.space, .elementBytes = access.elementBytes};
    k.store(plain, word, std::array{k.constant(type, start)});
    const Value old =
        k.atomic(access, word, narrowed(k.read(1, k.thread(), Type::B64)),
                 expected ? std::optional(k.constant(type, *expected)) : std::nullopt);
    k.write(0, k.thread(), widened(old));
    k.write(0, k.b32(values.size()), widened(k.load(plain, word)[0]));
    const auto seen = gpu.allocate<uint64_t>(values.size() + 1);
    gpu.run(k.finish(), {.block = {static_cast<uint32_t>(values.size())}, .sharedBytes = 16},
            {seen, gpu.upload(values), gpu.allocate<uint64_t>(1)});
    return {seen.begin(), seen.end()};
  }
};
LOCKSTEP_TEST_ON_EACH_ENGINE(Accesses);

uint64_t addressOf(const auto& buffer) { return reinterpret_cast<uint64_t>(buffer.data()); }

MATCHER_P3(IsFault, kind, thread, address, "") {
  return arg && arg->kind == kind && arg->thread == static_cast<uint32_t>(thread) &&
         arg->address == static_cast<uint64_t>(address);
}

TEST_P(Accesses, EverySizeKeepsItsBytesInEverySpace) {
  constexpr unsigned kThreads = 70;
  constexpr unsigned kRoom = 40;
  std::vector<uint8_t> bytes(kThreads * kRoom);
  std::iota(bytes.begin(), bytes.end(), 100);
  const auto input = gpu.upload(bytes);
  for (const uint64_t aperture : {uint64_t{0}, kSharedAperture, kLocalAperture}) {
    for (const auto [size, count, skew] : {std::array<uint8_t, 3>{1, 1, 1},
                                           {2, 1, 2},
                                           {2, 3, 1},
                                           {4, 1, 0},
                                           {4, 4, 4},
                                           {4, 1, 3},
                                           {8, 1, 4},
                                           {8, 4, 0}}) {
      KernelBuilder k(size == 4 ? 32 : 64);
      const Access access{.space = Space::Generic, .elementBytes = size, .count = count};
      const Value own = k.zeroExtend(k.mul(k.thread(), access.bytes()));
      const Value via =
          aperture == kLocalAperture
              ? k.b64(aperture + skew)
              : k.add(k.add(aperture == 0 ? k.argument(2) : k.b64(aperture), own), skew);
      k.store(access, via, k.load(access, k.add(k.argument(0), own)));
      k.store(access, k.add(k.argument(1), own), k.load(access, via));
      const auto output = gpu.allocate<uint8_t>(kThreads * access.bytes());
      gpu.run(k.finish(),
              {.block = {kThreads}, .sharedBytes = kThreads * kRoom, .localBytes = kRoom},
              {input, output, gpu.allocate<uint8_t>(bytes.size())});
      EXPECT_TRUE(std::ranges::equal(output, input.first(output.size())))
          << (aperture >> 48) << ": " << +count << " of " << +size;
    }
  }
}

TEST_P(Accesses, NarrowLoadsExtendAsAsked) {
  KernelBuilder k;
  for (unsigned way = 0; way < 8; ++way) {
    const Access access{.elementBytes = static_cast<uint8_t>(1 + way % 2),
                        .signExtend = (way & 2) != 0,
                        .perWave = (way & 4) != 0};
    k.write(1, k.b32(way), k.load(access, k.argument(0))[0]);
  }
  const auto output = gpu.allocate<int32_t>(8);
  gpu.run(k.finish(), {.grid = {2}}, {gpu.upload<uint8_t>({0xfe, 0x80}), output});
  EXPECT_THAT(output, ElementsAre(254, 0x80fe, -2, -0x7f02, 254, 0x80fe, -2, -0x7f02));
}

TEST_P(Accesses, TheHighestLaneWinsACollision) {
  KernelBuilder k(64);
  k.write(0, k.bitAnd(k.thread(), 1), k.thread());
  k.store({.count = 2}, k.addressOf(1, k.thread()), std::array{k.thread(), k.b32(99)});
  const auto pair = gpu.allocate<uint32_t>(2);
  const auto overlapping = gpu.allocate<uint32_t>(65);
  gpu.run(k.finish(), {.grid = {2}, .block = {64}}, {pair, overlapping});
  EXPECT_THAT(pair, ElementsAre(62, 63));
  for (uint32_t at = 0; at <= 64; ++at) EXPECT_EQ(overlapping[at], at < 64 ? at : 99);
}

TEST_P(Accesses, OnlyLoadsAndAtomicsMayTakeAPartialLastWord) {
  const std::span<uint16_t> halves = gpu.allocate<uint16_t>(127);
  const uint64_t buffer = addressOf(halves);
  EXPECT_FALSE(faultOf({}, buffer, buffer, /*writes=*/false));
  EXPECT_THAT(faultOf({}, buffer, buffer, /*writes=*/true),
              IsFault(FaultKind::IllegalAddress, 63, buffer + 252));
  KernelBuilder k;
  k.atomic({.atomic = AtomicKind::Or}, k.addressOf(0, k.b32(63)), k.b32(6));
  halves[126] = 1;
  gpu.run(k.finish(), {}, {halves});
  EXPECT_EQ(halves[126], 7);
}

TEST_P(Accesses, StrayAddressesFaultInTheLowestLane) {
  const uint64_t buffer = addressOf(gpu.allocate<uint32_t>(64));
  for (const bool writes : {false, true}) {
    const auto illegal = FaultKind::IllegalAddress;
    EXPECT_THAT(faultOf({}, buffer, buffer + 4, writes), IsFault(illegal, 63, buffer + 256));
    EXPECT_THAT(faultOf({}, buffer, buffer + 2, writes), IsFault(illegal, 63, buffer + 254));
    EXPECT_THAT(faultOf({}, buffer, buffer - 4, writes), IsFault(illegal, 0, buffer - 4));
    EXPECT_THAT(faultOf({}, buffer, buffer + (1ULL << 32), writes),
                IsFault(illegal, 0, buffer + (1ULL << 32)));
    EXPECT_THAT(faultOf({}, buffer, 0, writes), IsFault(illegal, 0, 0));
    EXPECT_THAT(faultOf({.space = Space::Shared}, 0, 8, writes), IsFault(illegal, 62, 256));
    EXPECT_THAT(faultOf({.space = Space::Local}, 0, 0xfffffffc, writes),
                IsFault(illegal, 0, 0xfffffffc));
    EXPECT_THAT(faultOf({.space = Space::Generic}, buffer, kSharedAperture + 4, writes),
                IsFault(illegal, 63, kSharedAperture + 256));
    EXPECT_THAT(faultOf({.alignment = 4}, buffer, buffer + 1, writes),
                IsFault(FaultKind::MisalignedAddress, 0, buffer + 1));
  }
}

TEST_P(Accesses, ReadOnlyMemoryRefusesStores) {
  const uint64_t buffer = addressOf(gpu.allocate<uint32_t>(64));
  const uint64_t constant = addressOf(gpu.memory().allocate(256, /*writable=*/false));
  EXPECT_EQ(faultOf({}, buffer, constant, false), std::nullopt);
  EXPECT_THAT(faultOf({}, buffer, constant, true),
              IsFault(FaultKind::ReadOnlyAddress, 0, constant));
}

TEST_P(Accesses, SharedMemoryStartsZeroedAndMayBeForgiving) {
  KernelBuilder k(32, Divergence::ByMask);
  k.program.forgivingSharedMemory = true;
  const Value offset = k.mul(k.thread(), 4);
  const Value before = k.load({.space = Space::Shared}, offset)[0];
  k.store({.space = Space::Shared}, offset, std::array{k.b32(7)});
  k.write(0, k.thread(), k.add(before, k.load({.space = Space::Shared}, offset)[0]));
  const auto output = gpu.allocate<uint32_t>(4);
  gpu.run(k.finish(), {.grid = {3}, .block = {4}, .sharedBytes = 8}, {output});
  EXPECT_THAT(output, ElementsAre(7, 7, 0, 0));
}

TEST_P(Accesses, IntegerAtomicsTakeTurnsFromTheLowestLane) {
  using enum AtomicKind;
  for (const Space space : {Space::Global, Space::Shared}) {
    const auto of = [&](AtomicKind kind, Number number = Number::U32) {
      const uint8_t bytes = bitWidth(typeOf(number)) / 8;
      return Access{.space = space,
                    .elementBytes = bytes,
                    .order = Order::Relaxed,
                    .atomic = kind,
                    .number = number};
    };
    EXPECT_THAT(atomically(of(Add), 1, {2, 0xffffffff}), ElementsAre(1, 3, 2));
    EXPECT_THAT(atomically(of(Add, Number::U64), 1, {2, 0xffffffff}),
                ElementsAre(1, 3, 0x100000002));
    EXPECT_THAT(atomically(of(Min), 5, {0xffffffff, 2}), ElementsAre(5, 5, 2));
    EXPECT_THAT(atomically(of(Min, Number::S32), 5, {0xffffffff, 2}),
                ElementsAre(5, 0xffffffff, 0xffffffff));
    EXPECT_THAT(atomically(of(Max, Number::S64), 5, {~0ULL, 6}), ElementsAre(5, 5, 6));
    EXPECT_THAT(atomically(of(And), 7, {6, 3}), ElementsAre(7, 6, 2));
    EXPECT_THAT(atomically(of(Or), 1, {2, 8}), ElementsAre(1, 3, 11));
    EXPECT_THAT(atomically(of(Xor), 1, {3, 6}), ElementsAre(1, 2, 4));
    EXPECT_THAT(atomically(of(Exchange), 1, {3, 6}), ElementsAre(1, 3, 6));
    EXPECT_THAT(atomically(of(CompareExchange), 1, {1, 6, 7}, 1), ElementsAre(1, 1, 6, 6));
    EXPECT_THAT(atomically(of(Increment), 1, {2, 2, 2}), ElementsAre(1, 2, 0, 1));
    EXPECT_THAT(atomically(of(Decrement), 9, {1, 1, 1}), ElementsAre(9, 1, 0, 1));
  }
}

TEST_P(Accesses, FloatAtomics) {
  using enum AtomicKind;
  const auto last = [&](AtomicKind kind, Number number, uint8_t bytes, uint64_t start,
                        uint64_t value) {
    return atomically(
               {.elementBytes = bytes, .order = Order::Relaxed, .atomic = kind, .number = number},
               start, {value})
        .back();
  };
  EXPECT_EQ(last(Add, Number::F32, 4, 0x3f800000, 0x40000000), 0x40400000);
  EXPECT_EQ(last(Add, Number::F32, 4, 1, 1), 2);
  EXPECT_EQ(last(AddFlushing, Number::F32, 4, 1, 1), 0);
  EXPECT_EQ(last(Add, Number::F32, 4, 0x7f800000, 0xff800000), 0x7fffffff);
  EXPECT_EQ(last(Add, Number::F64, 8, 0x3ff0000000000000, 0x3ff0000000000000), 0x4000000000000000);
  EXPECT_EQ(last(Add, Number::F16, 4, 0x3c004000, 0x3c003c00), 0x40004200);
  EXPECT_EQ(last(Add, Number::BF16, 2, 0x3f80, 0x4000), 0x4040);
  EXPECT_EQ(last(Min, Number::F32, 4, 0xbf800000, 0xc0000000), 0xc0000000);
  EXPECT_EQ(last(Max, Number::F32, 4, 0x7fc00000, 0xc0000000), 0xc0000000);
}

TEST_P(Accesses, GlobalAtomicsHoldAgainstTheHost) {
  constexpr uint32_t kBlocks = 2000;
  KernelBuilder k;
  k.atomic({.order = Order::Relaxed}, k.argument(0), k.b32(1));
  const auto counter = gpu.allocate<uint32_t>(1);
  std::atomic<bool> done = false;
  uint32_t added = 0;
  std::thread host([&] {
    for (; !done; ++added) std::atomic_ref(counter[0]).fetch_add(1);
  });
  gpu.run(k.finish(), {.grid = {kBlocks}, .block = {64}}, {counter});
  done = true;
  host.join();
  EXPECT_EQ(counter[0], added + kBlocks * 64);
}

TEST_P(Accesses, AnOrderedVectorIsNeverTorn) {
  const Access pair{.elementBytes = 8, .count = 2, .alignment = 16, .order = Order::Relaxed};
  KernelBuilder writer;
  const Value serial = writer.zeroExtend(writer.special(Special::BlockX));
  writer.store(pair, writer.argument(0), std::array{serial, serial});
  KernelBuilder reader;
  const std::vector<Value> seen = reader.load(pair, reader.argument(0));
  reader.when(reader.ne(seen[0], seen[1]), [&] { reader.trap(TrapReason::Requested); });

  constexpr uint32_t kBlocks = 200000;
  const auto words = gpu.allocate<uint64_t>(2);
  harness::Gpu other(GetParam());
  other.memory().share(gpu.memory().find(addressOf(words)));
  std::thread writing([&] { other.run(writer.finish(), {.grid = {kBlocks}}, {words}); });
  gpu.run(reader.finish(), {.grid = {kBlocks}}, {words});
  writing.join();
  EXPECT_THAT(words, ElementsAre(kBlocks - 1, kBlocks - 1));
}

TEST_P(Accesses, ServicesSeeEachLanesOwnMemory) {
  KernelBuilder k;
  k.store({.space = Space::Local}, k.b32(4), std::array{k.add(k.thread(), 'a')});
  k.service(Service::Print, std::array{k.b64(kLocalAperture + 4), k.zeroExtend(k.thread())});
  const auto calls = gpu.run(k.finish(), {.block = {34}, .localBytes = 8}).serviceCalls;
  ASSERT_EQ(calls.size(), 34);
  EXPECT_EQ(calls[2].text, "c");
  EXPECT_EQ(calls[33].thread, 33);
  EXPECT_EQ(calls[33].arguments[1], 33);
}

}  // namespace
}  // namespace lockstep::ir
