#include "interfaces/libraries/nccl/reduction.h"

#include <cmath>
#include <cstring>

#include "interfaces/libraries/nccl/communicator.h"

namespace lockstep::libraries::nccl {
namespace {

template <class Visit>
void withType(ncclDataType_t type, Visit visit) {
  switch (type) {
    case ncclInt8:
      return visit(int8_t{});
    case ncclUint8:
      return visit(uint8_t{});
    case ncclInt32:
      return visit(int32_t{});
    case ncclUint32:
      return visit(uint32_t{});
    case ncclInt64:
      return visit(int64_t{});
    case ncclUint64:
      return visit(uint64_t{});
    case ncclFloat16:
      return visit(__half{});
    case ncclFloat32:
      return visit(float{});
    case ncclFloat64:
      return visit(double{});
    case ncclBfloat16:
      return visit(__nv_bfloat16{});
    case ncclFloat8e4m3:
      return visit(__nv_fp8_e4m3{});
    case ncclFloat8e5m2:
      return visit(__nv_fp8_e5m2{});
    default:
      kNccl.require(false);
  }
}

template <class Value>
Value combined(ncclRedOp_t op, Value left, Value right) {
  if constexpr (std::is_integral_v<Value>) {
    if (op == ncclMax || op == ncclMin)
      return op == ncclMax ? std::max(left, right) : std::min(left, right);
    // Integers wrap around.
    const auto one = static_cast<uint64_t>(left), other = static_cast<uint64_t>(right);  // NOLINT
    return static_cast<Value>(op == ncclProd ? one * other : one + other);
  } else {
    if (op == ncclMax || op == ncclMin)
      return op == ncclMax ? std::fmax(left, right) : std::fmin(left, right);
    return op == ncclProd ? left * right : left + right;
  }
}

}  // namespace

size_t bytesOf(ncclDataType_t type) {
  size_t bytes = 0;
  withType(type, [&](auto sample) { bytes = sizeof sample; });
  return bytes;
}

void reduce(ncclDataType_t type, ncclRedOp_t op, std::span<const std::byte* const> inputs,
            size_t count, std::byte* to) {
  withType(type, [&]<class Stored>(Stored stored) {
    using Value = std::conditional_t<std::is_arithmetic_v<Stored>, Stored, float>;
    for (size_t offset = 0; offset < count * sizeof(Stored); offset += sizeof(Stored)) {
      Value result{};
      for (size_t index = 0; index < inputs.size(); ++index) {
        std::memcpy(&stored, inputs[index] + offset, sizeof stored);
        result = index == 0 ? static_cast<Value>(stored)
                            : combined(op, result, static_cast<Value>(stored));
      }
      stored =
          static_cast<Stored>(op == ncclAvg ? result / static_cast<Value>(inputs.size()) : result);
      std::memcpy(to + offset, &stored, sizeof stored);
    }
  });
}

}  // namespace lockstep::libraries::nccl
