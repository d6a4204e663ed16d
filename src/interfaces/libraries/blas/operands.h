// A routine's arguments, as they are kept until its turn in the stream comes.
#pragma once

#include <complex>

#include "interfaces/libraries/blas/shape.h"

namespace lockstep::libraries::blas {

template <class T>
constexpr bool kIsComplex = std::is_same_v<T, cuComplex> || std::is_same_v<T, cuDoubleComplex>;

template <class T>
using Real = std::conditional_t<std::is_same_v<T, cuComplex>, float,
                                std::conditional_t<std::is_same_v<T, cuDoubleComplex>, double, T>>;

/// The same bits, with operators.
template <class T>
using Number = std::conditional_t<kIsComplex<T>, std::complex<Real<T>>, T>;

template <class T>
Number<T> numberOf(const T& value) {
  if constexpr (kIsComplex<T>) {
    return {value.x, value.y};
  } else {
    return value;
  }
}

/// Taken from the host at the call, or from the device later.
template <class T>
struct Scalar {
  const T* locate(DeviceBytes& memory) const {
    return address == 0 ? &value : use<const T>(memory, address, 1, ByteUse::Read);
  }

  Number<T> get(DeviceBytes& memory) const { return numberOf(*locate(memory)); }

  /// As CBLAS takes it.
  auto resolve(DeviceBytes& memory) const {
    if constexpr (kIsComplex<T>) {
      return locate(memory);
    } else {
      return *locate(memory);
    }
  }

  T value{};
  uint64_t address = 0;
};

template <class T>
struct Operand {
  T* resolve(DeviceBytes& memory) const {
    std::byte* storage = nullptr;
    if (isRead) storage = locate(memory, address, shape, sizeof(T), ByteUse::Read);
    if (!std::is_const_v<T>) storage = locate(memory, address, shape, sizeof(T), ByteUse::Write);
    return reinterpret_cast<T*>(storage);
  }

  uint64_t address = 0;
  Shape shape;
  bool isRead = true;
};

template <class T>
Operand<const T> in(const T* pointer, const Shape& shape) {
  return {addressOf(pointer), shape};
}

template <class T>
Operand<T> out(T* pointer, const Shape& shape) {
  return {addressOf(pointer), shape, false};
}

template <class T>
Operand<T> inOut(T* pointer, const Shape& shape) {
  return {addressOf(pointer), shape};
}

/// An output whose old contents count only unless `factor` is zero.
template <class T, class Factor>
struct Scaled {
  T* resolve(DeviceBytes& memory) const {
    return Operand<T>{addressOf(pointer), shape, factor.get(memory) != Number<Factor>{}}.resolve(
        memory);
  }

  Scalar<Factor> factor;
  T* pointer;
  Shape shape;
};

template <class T, class Factor>
Scaled<T, Factor> scaled(Scalar<Factor> factor, T* pointer, const Shape& shape) {
  return {factor, pointer, shape};
}

/// A few values that lie on the host or on the device, as the pointer mode says.
template <class T>
struct Either {
  T* resolve(DeviceBytes& memory) const { return isOnHost ? pointer : operand.resolve(memory); }

  T* pointer;
  Operand<T> operand;
  bool isOnHost;
};

/// Plain values pass as they are.
template <class Argument>
auto resolve(const Argument& argument, DeviceBytes& memory) {
  if constexpr (requires { argument.resolve(memory); }) {
    return argument.resolve(memory);
  } else {
    return argument;
  }
}

/// Element `index` of an array of pointers on the device.
template <class T>
T* pointerIn(DeviceBytes& memory, T* const* list, int index) {
  return *use<T* const>(memory, addressOf(static_cast<const void*>(list + index)), 1,
                        ByteUse::Read);
}

}  // namespace lockstep::libraries::blas
