// The channel format that belongs to a C++ type.
#ifndef __CHANNEL_DESCRIPTOR_H__
#define __CHANNEL_DESCRIPTOR_H__

#include "cuda_runtime_api.h"

#ifdef __cplusplus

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

template <class _C>
__host__ __device__ constexpr cudaChannelFormatKind channelKind() {
  return _C(0.5) != 0 ? cudaChannelFormatKindFloat
         : _C(-1) < 1 ? cudaChannelFormatKindSigned
                      : cudaChannelFormatKindUnsigned;
}

inline cudaChannelFormatDesc channelFormat(int count, int bits, cudaChannelFormatKind kind) {
  return {count > 0 ? bits : 0, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0,
          count > 0 ? kind : cudaChannelFormatKindNone};
}

}  // namespace __lockstep

template <class _T>
cudaChannelFormatDesc cudaCreateChannelDesc() {
  using Channel = typename __lockstep::Texel<_T>::Channel;
  return __lockstep::channelFormat(__lockstep::Texel<_T>::count, 8 * sizeof(Channel),
                                   __lockstep::channelKind<Channel>());
}

#define __LOCKSTEP_HALF_FORMAT(suffix, count)                                \
  inline cudaChannelFormatDesc cudaCreateChannelDescHalf##suffix() {         \
    return __lockstep::channelFormat(count, 16, cudaChannelFormatKindFloat); \
  }
__LOCKSTEP_HALF_FORMAT(, 1)
__LOCKSTEP_HALF_FORMAT(1, 1)
__LOCKSTEP_HALF_FORMAT(2, 2)
__LOCKSTEP_HALF_FORMAT(4, 4)
#undef __LOCKSTEP_HALF_FORMAT

#endif
#endif
