// The channel format that belongs to a C++ type.
#ifndef __CHANNEL_DESCRIPTOR_H__
#define __CHANNEL_DESCRIPTOR_H__

#include "cuda_runtime_api.h"

#ifdef __cplusplus

#include "lockstep/texel.h"

template <class _T>
cudaChannelFormatDesc cudaCreateChannelDesc() {
  using Channel = typename __lockstep::Texel<_T>::Channel;
  return __lockstep::channelFormat<cudaChannelFormatDesc>(
      __lockstep::Texel<_T>::count, 8 * sizeof(Channel), __lockstep::channelKind<Channel>());
}

#define __LOCKSTEP_HALF_FORMAT(suffix, count)                                            \
  inline cudaChannelFormatDesc cudaCreateChannelDescHalf##suffix() {                     \
    return __lockstep::channelFormat<cudaChannelFormatDesc>(count, 16,                   \
                                                            cudaChannelFormatKindFloat); \
  }
__LOCKSTEP_HALF_FORMAT(, 1)
__LOCKSTEP_HALF_FORMAT(1, 1)
__LOCKSTEP_HALF_FORMAT(2, 2)
__LOCKSTEP_HALF_FORMAT(4, 4)
#undef __LOCKSTEP_HALF_FORMAT

#endif
#endif
