// cuRAND's entry points.
#include "interfaces/driver/handle_table.h"
#include "interfaces/libraries/common/entry.h"
#include "interfaces/libraries/rand/sequence.h"

struct curandGenerator_st {
  /// It advances, and changes, in the order of the streams that the generator has used.
  struct Shared {
    explicit Shared(bool isPhilox) : sequence(isPhilox) {}

    std::mutex mutex;
    lockstep::libraries::rand::Sequence sequence;
  };

  bool isOnHost = false;
  bool isPhilox = false;
  std::shared_ptr<Shared> shared = std::make_shared<Shared>(isPhilox);
  CUstream stream = nullptr;
  /// For the next call that generates.
  std::optional<uint64_t> seed = {}, offset = {};
};

namespace lockstep::libraries::rand {
namespace {

constexpr Statuses<curandStatus_t> kRand{"cuRAND", CURAND_STATUS_OUT_OF_RANGE,
                                         CURAND_STATUS_ALLOCATION_FAILED,
                                         CURAND_STATUS_LAUNCH_FAILURE, CURAND_STATUS_TYPE_ERROR};

using Generator = curandGenerator_st;

driver::HandleTable<curandGenerator_t, Generator>& generators() {
  // Never destroyed: the program's own destructors may still use theirs.
  static auto& table = *new driver::HandleTable<curandGenerator_t, Generator>;
  return table;
}

template <class Body>
curandStatus_t with(curandGenerator_t handle, Body body) {
  return kRand.guarded([&] {
    const std::shared_ptr<Generator> generator = generators().find(handle);
    c_api::require(generator != nullptr, CURAND_STATUS_NOT_INITIALIZED);
    body(*generator);
  });
}

const char* nameOf(curandRngType_t type) {
  switch (type) {
    case CURAND_RNG_PSEUDO_MRG32K3A:
      return "MRG32k3a";
    case CURAND_RNG_PSEUDO_MTGP32:
      return "MTGP32";
    case CURAND_RNG_PSEUDO_MT19937:
      return "MT19937";
    default:
      return type >= CURAND_RNG_QUASI_DEFAULT ? "Sobol" : "unknown";
  }
}

curandStatus_t create(curandGenerator_t* handle, curandRngType_t type, bool isOnHost) {
  return kRand.guarded([&] {
    const bool isPhilox = type == CURAND_RNG_PSEUDO_PHILOX4_32_10;
    if (!isPhilox && type != CURAND_RNG_PSEUDO_DEFAULT && type != CURAND_RNG_PSEUDO_XORWOW)
      kRand.refuse(fmt::format("{} generators; it has XORWOW and Philox", nameOf(type)));
    kRand.deref(handle) = generators().add(std::make_shared<Generator>(isOnHost, isPhilox));
  });
}

template <class Value>
curandStatus_t generate(const char* name, curandGenerator_t handle, Value* to, size_t count,
                        Draw<Value> draw) {
  return with(handle, [&](Generator& generator) {
    c_api::require(generator.isPhilox || !draw.comesInPairs() || count % 2 == 0,
                   CURAND_STATUS_LENGTH_NOT_MULTIPLE);
    kRand.require(count <= SIZE_MAX / sizeof(Value));
    const auto fill = [=, shared = generator.shared, seed = generator.seed,
                       offset = generator.offset](Value* values) {
      const std::scoped_lock lock(shared->mutex);
      if (seed) shared->sequence.setSeed(*seed);
      if (offset) shared->sequence.setOffset(*offset);
      shared->sequence.fill(draw, std::span(values, count));
    };
    if (generator.isOnHost) {
      fill(count != 0 ? &kRand.deref(to) : to);
    } else {
      requireOwnStream(generator.stream, name);
      check(hostWork().enqueue(generator.stream, name, [=](DeviceBytes& memory) {
        fill(use<Value>(memory, addressOf(to), count, ByteUse::Write));
      }));
    }
    generator.seed = generator.offset = std::nullopt;
  });
}

}  // namespace

#define UNSUPPORTED(name) LOCKSTEP_UNSUPPORTED(kRand, name)
#include "interfaces/libraries/rand/unsupported.inc"

extern "C" {

curandStatus_t curandGetVersion(int* version) {
  return kRand.guarded([&] { kRand.deref(version) = CURAND_VERSION; });
}

curandStatus_t curandGetProperty(libraryPropertyType property, int* value) {
  return giveProperty(kRand, property, {CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH},
                      value);
}

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
  return create(generator, type, /*isOnHost=*/false);
}
curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
  return create(generator, type, /*isOnHost=*/true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  return with(generator, [&](Generator&) { generators().removeIfPresent(generator); });
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  return with(generator, [&](Generator& own) { own.stream = stream; });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                  unsigned long long seed) {
  return with(generator, [&](Generator& own) { own.seed = seed; });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  return with(generator, [&](Generator& own) { own.offset = offset; });
}

// The dynamic order is for speed, and promises no particular numbers.
curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering) {
  return with(generator, [&](const Generator& own) {
    if (ordering == CURAND_ORDERING_PSEUDO_SEEDED && !own.isPhilox)
      kRand.refuse("CURAND_ORDERING_PSEUDO_SEEDED");
    kRand.require(ordering >= CURAND_ORDERING_PSEUDO_BEST &&
                  ordering != CURAND_ORDERING_PSEUDO_SEEDED &&
                  ordering <= (own.isOnHost ? CURAND_ORDERING_PSEUDO_LEGACY
                                            : CURAND_ORDERING_PSEUDO_DYNAMIC));
  });
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  return with(generator, [](Generator&) {});
}

// These two need a quasirandom generator.

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator,
                                                       unsigned /*dimensions*/) {
  return with(generator, [](Generator&) { throw ApiError{CURAND_STATUS_TYPE_ERROR}; });
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long* /*to*/,
                                      size_t /*count*/) {
  return with(generator, [](Generator&) { throw ApiError{CURAND_STATUS_TYPE_ERROR}; });
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* to, size_t count) {
  return generate(__func__, generator, to, count, {});
}

#define DEFINE_REALS(suffix, Value)                                                              \
  curandStatus_t curandGenerateUniform##suffix(curandGenerator_t generator, Value* to,           \
                                               size_t count) {                                   \
    return generate(__func__, generator, to, count, {Distribution::Uniform});                    \
  }                                                                                              \
  curandStatus_t curandGenerateNormal##suffix(curandGenerator_t generator, Value* to,            \
                                              size_t count, Value mean, Value deviation) {       \
    return generate(__func__, generator, to, count, {Distribution::Normal, mean, deviation});    \
  }                                                                                              \
  curandStatus_t curandGenerateLogNormal##suffix(curandGenerator_t generator, Value* to,         \
                                                 size_t count, Value mean, Value deviation) {    \
    return generate(__func__, generator, to, count, {Distribution::LogNormal, mean, deviation}); \
  }
DEFINE_REALS(, float)
DEFINE_REALS(Double, double)

}  // extern "C"
}  // namespace lockstep::libraries::rand
