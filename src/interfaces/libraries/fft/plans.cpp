// cuFFT's entry points.
#include <cufftXt.h>

#include <algorithm>
#include <atomic>

#include "interfaces/driver/handle_table.h"
#include "interfaces/libraries/common/entry.h"
#include "interfaces/libraries/fft/transform.h"

namespace lockstep::libraries::fft {
namespace {

constexpr Statuses<cufftResult> kFft{"cuFFT", CUFFT_INVALID_VALUE, CUFFT_ALLOC_FAILED,
                                     CUFFT_EXEC_FAILED, CUFFT_NOT_SUPPORTED};

constexpr unsigned kDoubleBit = CUFFT_Z2Z ^ CUFFT_C2C;
/// Of all arrays of a batch together. It keeps every count of bytes in range.
constexpr double kMostElements = 0x1p48;

struct Plan {
  CUstream stream = nullptr;
  cufftType type = CUFFT_C2C;
  std::shared_ptr<Transform> transform;  ///< Null until the plan is made.
};

struct Plans {
  driver::HandleTable<cufftHandle, Plan> table;
  std::atomic<cufftHandle> last = 0;
};

Plans& plans() {
  // Never destroyed: the program's own destructors may still use theirs.
  static auto& all = *new Plans;
  return all;
}

template <class Body>
cufftResult with(cufftHandle handle, Body body) {
  return kFft.guarded([&] {
    const std::shared_ptr<Plan> plan = plans().table.find(handle);
    c_api::require(plan != nullptr, CUFFT_INVALID_PLAN);
    body(*plan);
  });
}

template <class Int>
struct Shape {
  struct Given {
    const Int* sizes = nullptr;
    Int stride = 1, distance = 0;
  };

  int rank;
  const Int* sizes;
  cufftType type;
  Int batches = 1;
  Given input{}, output{};
};

template <class Int>
Problem problemOf(const Shape<Int>& shape) {
  const unsigned single = shape.type & ~kDoubleBit;
  c_api::require(single == CUFFT_C2C || single == CUFFT_R2C || single == CUFFT_C2R,
                 CUFFT_INVALID_TYPE);
  c_api::require(shape.rank >= 1 && shape.rank <= 3 && shape.batches >= 1, CUFFT_INVALID_SIZE);
  const auto sizesAt = [&](const Int* given) {
    Sizes sizes{1, 1, 1};
    std::copy_n(&kFft.deref(given), shape.rank, sizes.end() - shape.rank);
    return sizes;
  };
  Problem problem{single == CUFFT_C2C   ? Kind::ComplexToComplex
                  : single == CUFFT_R2C ? Kind::RealToComplex
                                        : Kind::ComplexToReal,
                  single != shape.type, sizesAt(shape.sizes), shape.batches};
  auto elements = static_cast<double>(shape.batches);
  for (const int64_t size : problem.sizes) elements *= static_cast<double>(size);
  c_api::require(std::ranges::min(problem.sizes) >= 1 && elements <= kMostElements,
                 CUFFT_INVALID_SIZE);
  if (shape.input.sizes == nullptr || shape.output.sizes == nullptr) return problem;
  const auto layoutOf = [&](const typename Shape<Int>::Given& given, bool isReal) {
    const Layout layout{sizesAt(given.sizes), given.stride, given.distance};
    // The outermost size is not used.
    for (int axis = 4 - shape.rank; axis < 3; ++axis)
      c_api::require(layout.sizes[axis] >= problem.storedSizes(isReal)[axis], CUFFT_INVALID_SIZE);
    kFft.require(layout.stride >= 1 && layout.distance >= 0);
    return layout;
  };
  problem.input = layoutOf(shape.input, single == CUFFT_R2C);
  problem.output = layoutOf(shape.output, single == CUFFT_C2R);
  return problem;
}

/// The host needs no work area.
template <class Int>
cufftResult measure(const Shape<Int>& shape, size_t* workBytes) {
  return kFft.guarded([&] {
    problemOf(shape);
    kFft.deref(workBytes) = 0;
  });
}

template <class Int>
cufftResult make(cufftHandle handle, const Shape<Int>& shape, size_t* workBytes) {
  return with(handle, [&](Plan& plan) {
    plan.transform = std::make_shared<Transform>(problemOf(shape));
    plan.type = shape.type;
    c_api::storeIfWanted(workBytes, 0);
  });
}

cufftResult create(cufftHandle* handle, const Shape<int>& shape) {
  cufftResult result = cufftCreate(handle);
  if (result != CUFFT_SUCCESS) return result;
  result = make(*handle, shape, nullptr);
  if (result != CUFFT_SUCCESS) cufftDestroy(*handle);
  return result;
}

/// Without `type`, any plan will do.
cufftResult execute(const char* name, cufftHandle handle, std::optional<cufftType> type, void* from,
                    void* to, int direction = 0) {
  return with(handle, [&](const Plan& plan) {
    c_api::require(plan.transform != nullptr, CUFFT_INVALID_PLAN);
    const Problem& problem = plan.transform->problem();
    const uint64_t alignment = problem.isDouble ? sizeof(cufftDoubleComplex) : sizeof(cufftComplex);
    const bool isComplex = problem.kind == Kind::ComplexToComplex;
    kFft.require(from != nullptr && to != nullptr &&
                 (addressOf(from) | addressOf(to)) % alignment == 0 &&
                 type.value_or(plan.type) == plan.type &&
                 (!isComplex || direction == CUFFT_FORWARD || direction == CUFFT_INVERSE));
    const bool isInverse =
        isComplex ? direction == CUFFT_INVERSE : problem.kind == Kind::ComplexToReal;
    requireOwnStream(plan.stream, name);
    check(
        hostWork().enqueue(plan.stream, name, [=, transform = plan.transform](DeviceBytes& memory) {
          transform->run(memory, addressOf(from), addressOf(to), isInverse);
        }));
  });
}

cufftType typeBetween(cudaDataType input, cudaDataType output) {
  const std::pair both{input, output};
  if (both == std::pair{CUDA_C_32F, CUDA_C_32F}) return CUFFT_C2C;
  if (both == std::pair{CUDA_R_32F, CUDA_C_32F}) return CUFFT_R2C;
  if (both == std::pair{CUDA_C_32F, CUDA_R_32F}) return CUFFT_C2R;
  if (both == std::pair{CUDA_C_64F, CUDA_C_64F}) return CUFFT_Z2Z;
  if (both == std::pair{CUDA_R_64F, CUDA_C_64F}) return CUFFT_D2Z;
  if (both == std::pair{CUDA_C_64F, CUDA_R_64F}) return CUFFT_Z2D;
  kFft.refuse("transforms of other types than float and double");
}

}  // namespace

#define UNSUPPORTED(name) LOCKSTEP_UNSUPPORTED(kFft, name)
#include "interfaces/libraries/fft/unsupported.inc"

#define LIST(...) __VA_ARGS__
#define DEFINE_STEPS(name, parameters, shape)                                             \
  cufftResult cufftMakePlan##name(cufftHandle plan, LIST parameters, size_t* workBytes) { \
    return make(plan, LIST shape, workBytes);                                             \
  }                                                                                       \
  cufftResult cufftGetSize##name(cufftHandle, LIST parameters, size_t* workBytes) {       \
    return measure(LIST shape, workBytes);                                                \
  }
#define DEFINE_PLANS(name, parameters, shape)                           \
  DEFINE_STEPS(name, parameters, shape)                                 \
  cufftResult cufftPlan##name(cufftHandle* plan, LIST parameters) {     \
    return create(plan, LIST shape);                                    \
  }                                                                     \
  cufftResult cufftEstimate##name(LIST parameters, size_t* workBytes) { \
    return measure(LIST shape, workBytes);                              \
  }
#define MANY(Int)                                                                               \
  (int rank, Int* sizes, Int* inputSizes, Int inputStride, Int inputDistance, Int* outputSizes, \
   Int outputStride, Int outputDistance, cufftType type, Int batches)
#define SHAPE_OF_MANY(Int)                              \
  (Shape<Int>{rank,                                     \
              sizes,                                    \
              type,                                     \
              batches,                                  \
              {inputSizes, inputStride, inputDistance}, \
              {outputSizes, outputStride, outputDistance}})

extern "C" {

DEFINE_PLANS(1d, (int nx, cufftType type, int batches), (Shape<int>{1, &nx, type, batches}))
DEFINE_PLANS(2d, (int nx, int ny, cufftType type), (Shape<int>{2, std::array{nx, ny}.data(), type}))
DEFINE_PLANS(3d, (int nx, int ny, int nz, cufftType type),
             (Shape<int>{3, std::array{nx, ny, nz}.data(), type}))
DEFINE_PLANS(Many, MANY(int), SHAPE_OF_MANY(int))
DEFINE_STEPS(Many64, MANY(long long), SHAPE_OF_MANY(long long))

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* sizes, long long* inputSizes,
                                long long inputStride, long long inputDistance,
                                cudaDataType inputType, long long* outputSizes,
                                long long outputStride, long long outputDistance,
                                cudaDataType outputType, long long batches, size_t* workBytes,
                                cudaDataType /*computeType*/) {
  cufftType type = CUFFT_C2C;
  const cufftResult result = kFft.guarded([&] { type = typeBetween(inputType, outputType); });
  return result != CUFFT_SUCCESS ? result : make(plan, SHAPE_OF_MANY(long long), workBytes);
}

cufftResult cufftGetVersion(int* version) {
  return kFft.guarded([&] { kFft.deref(version) = CUFFT_VERSION; });
}

cufftResult cufftGetProperty(libraryPropertyType property, int* value) {
  return giveProperty(kFft, property, {CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH}, value);
}

cufftResult cufftCreate(cufftHandle* plan) {
  return kFft.guarded([&] {
    current();
    plans().table.addAs(kFft.deref(plan) = ++plans().last, std::make_shared<Plan>());
  });
}

cufftResult cufftDestroy(cufftHandle plan) {
  return with(plan, [&](Plan&) { plans().table.removeIfPresent(plan); });
}
cufftResult cufftGetSize(cufftHandle plan, size_t* workBytes) {
  return with(plan, [&](Plan&) { kFft.deref(workBytes) = 0; });
}
cufftResult cufftSetWorkArea(cufftHandle plan, void* /*area*/) {
  return with(plan, [](Plan&) {});
}
cufftResult cufftSetAutoAllocation(cufftHandle plan, int /*allocates*/) {
  return with(plan, [](Plan&) {});
}
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  return with(plan, [&](Plan& own) { own.stream = stream; });
}

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* from, cufftComplex* to, int direction) {
  return execute(__func__, plan, CUFFT_C2C, from, to, direction);
}
cufftResult cufftExecR2C(cufftHandle plan, cufftReal* from, cufftComplex* to) {
  return execute(__func__, plan, CUFFT_R2C, from, to);
}
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* from, cufftReal* to) {
  return execute(__func__, plan, CUFFT_C2R, from, to);
}
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* from, cufftDoubleComplex* to,
                         int direction) {
  return execute(__func__, plan, CUFFT_Z2Z, from, to, direction);
}
cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* from, cufftDoubleComplex* to) {
  return execute(__func__, plan, CUFFT_D2Z, from, to);
}
cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* from, cufftDoubleReal* to) {
  return execute(__func__, plan, CUFFT_Z2D, from, to);
}
cufftResult cufftXtExec(cufftHandle plan, void* from, void* to, int direction) {
  return execute(__func__, plan, std::nullopt, from, to, direction);
}

}  // extern "C"
}  // namespace lockstep::libraries::fft
