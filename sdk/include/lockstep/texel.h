// The channels of the C++ types that textures hold.
#pragma once

#include "../vector_types.h"

namespace __lockstep {

/// `count` is 0 for a type that is no texel.
template <class _T>
struct Texel {
  using Channel = int;
  static constexpr int count = 0;
};

#define __LOCKSTEP_TEXEL(T, C, channels)   \
  template <>                              \
  struct Texel<T> {                        \
    using Channel = C;                     \
    static constexpr int count = channels; \
  };
#define __LOCKSTEP_TEXELS(name, C) \
  __LOCKSTEP_TEXEL(C, C, 1)        \
  __LOCKSTEP_TEXEL(name##1, C, 1)  \
  __LOCKSTEP_TEXEL(name##2, C, 2)  \
  __LOCKSTEP_TEXEL(name##4, C, 4)
__LOCKSTEP_TEXEL(char, char, 1)
__LOCKSTEP_TEXELS(char, signed char)
__LOCKSTEP_TEXELS(uchar, unsigned char)
__LOCKSTEP_TEXELS(short, short)
__LOCKSTEP_TEXELS(ushort, unsigned short)
__LOCKSTEP_TEXELS(int, int)
__LOCKSTEP_TEXELS(uint, unsigned)
__LOCKSTEP_TEXELS(float, float)
#undef __LOCKSTEP_TEXELS
#undef __LOCKSTEP_TEXEL

// With the values of the APIs' kinds of channel.
constexpr int kSignedChannel = 0, kUnsignedChannel = 1, kFloatChannel = 2, kNoChannel = 3;

template <class _C>
__host__ __device__ constexpr int channelKind() {
  return _C(0.5) != 0 ? kFloatChannel : _C(-1) < 1 ? kSignedChannel : kUnsignedChannel;
}

template <class _Format>
_Format channelFormat(int count, int bits, int kind) {
  return {count > 0 ? bits : 0, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0,
          static_cast<decltype(_Format::f)>(count > 0 ? kind : kNoChannel)};
}

}  // namespace __lockstep
