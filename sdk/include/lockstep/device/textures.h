// Fetches from texture objects. Each function returns the texel, or stores it through a first
// argument.
#pragma once

#include "../texel.h"
#include "config.h"

namespace __lockstep {

__LOCKSTEP_DEVICE u32 word(float value) { return bitCast<u32>(value); }

template <class _T>
__LOCKSTEP_DEVICE _T texelOf(const u32 (&words)[4]) {
  using Channel = typename Texel<_T>::Channel;
  static_assert(kHasTextures<_T>, "lockstep has textures on NVIDIA targets only");
  static_assert(Texel<_T>::count != 0, "a texel has 1, 2 or 4 channels of at most 32 bits");
  Channel channels[Texel<_T>::count];
  for (int index = 0; index < Texel<_T>::count; ++index) {
    if constexpr (__is_same(Channel, float)) {
      channels[index] = bitCast<float>(words[index]);
    } else {
      channels[index] = Channel(words[index]);
    }
  }
  return bitCast<_T>(channels);
}

}  // namespace __lockstep

// The operands are %0 to %3 for the result, %4 for the object, then ten untyped words.
#ifdef __LOCKSTEP_AMDGCN__
#define __LOCKSTEP_FETCH_AS(text)
#else
#define __LOCKSTEP_FETCH_AS(text)                                                          \
  asm volatile(text                                                                        \
               : "=r"(out[0]), "=r"(out[1]), "=r"(out[2]), "=r"(out[3])                    \
               : "l"(texture), "r"(in[0]), "r"(in[1]), "r"(in[2]), "r"(in[3]), "r"(in[4]), \
                 "r"(in[5]), "r"(in[6]), "r"(in[7]), "r"(in[8]), "r"(in[9]))
#endif

#define __LOCKSTEP_FETCH(opcode, coordinateType, operands)                                      \
  if constexpr (kind == __lockstep::kFloatChannel) {                                            \
    __LOCKSTEP_FETCH_AS(opcode ".v4.f32." coordinateType " {%0,%1,%2,%3}, [%4, " operands ";"); \
  } else if constexpr (kind == __lockstep::kSignedChannel) {                                    \
    __LOCKSTEP_FETCH_AS(opcode ".v4.s32." coordinateType " {%0,%1,%2,%3}, [%4, " operands ";"); \
  } else {                                                                                      \
    __LOCKSTEP_FETCH_AS(opcode ".v4.u32." coordinateType " {%0,%1,%2,%3}, [%4, " operands ";"); \
  }

#define __LOCKSTEP_LIST(...) __VA_ARGS__

#define __LOCKSTEP_TEXTURE_FUNCTION(name, parameters, arguments, words, fetch)                  \
  template <class _T>                                                                           \
  __LOCKSTEP_DEVICE _T name(__lockstep::u64 texture, __LOCKSTEP_LIST parameters) {              \
    using __lockstep::channelKind, __lockstep::Texel, __lockstep::u32, __lockstep::word;        \
    [[maybe_unused]] constexpr auto kind = channelKind<typename Texel<_T>::Channel>();          \
    [[maybe_unused]] const u32 in[10] = {__LOCKSTEP_LIST words};                                \
    u32 out[4] = {};                                                                            \
    fetch;                                                                                      \
    return __lockstep::texelOf<_T>(out);                                                        \
  }                                                                                             \
  template <class _T>                                                                           \
  __LOCKSTEP_DEVICE void name(_T* texel, __lockstep::u64 texture, __LOCKSTEP_LIST parameters) { \
    *texel = name<_T>(texture, __LOCKSTEP_LIST arguments);                                      \
  }

// A geometry's plain function and the one with a level. `next` is the operand after the words.
#define __LOCKSTEP_TEXTURE(name, geometry, parameters, arguments, words, vector, next) \
  __LOCKSTEP_TEXTURE_FUNCTION(name, parameters, arguments, words,                      \
                              __LOCKSTEP_FETCH("tex." geometry, "f32", vector "]"))    \
  __LOCKSTEP_TEXTURE_FUNCTION(name##Lod, (__LOCKSTEP_LIST parameters, float level),    \
                              (__LOCKSTEP_LIST arguments, level),                      \
                              (__LOCKSTEP_LIST words, word(level)),                    \
                              __LOCKSTEP_FETCH("tex.level." geometry, "f32", vector "], " next))

// clang-format off
__LOCKSTEP_TEXTURE_FUNCTION(tex1Dfetch, (int x), (x), (u32(x)), __LOCKSTEP_FETCH("tex.1d", "s32", "{%5}]"))

__LOCKSTEP_TEXTURE(tex1D, "1d", (float x), (x), (word(x)), "{%5}", "%6")
__LOCKSTEP_TEXTURE(tex2D, "2d", (float x, float y), (x, y), (word(x), word(y)), "{%5,%6}", "%7")
__LOCKSTEP_TEXTURE(tex3D, "3d", (float x, float y, float z), (x, y, z),
                   (word(x), word(y), word(z)), "{%5,%6,%7,%7}", "%8")
__LOCKSTEP_TEXTURE(tex1DLayered, "a1d", (float x, int layer), (x, layer),
                   (u32(layer), word(x)), "{%5,%6}", "%7")
__LOCKSTEP_TEXTURE(tex2DLayered, "a2d", (float x, float y, int layer), (x, y, layer),
                   (u32(layer), word(x), word(y)), "{%5,%6,%7,%7}", "%8")
__LOCKSTEP_TEXTURE(texCubemap, "cube", (float x, float y, float z), (x, y, z),
                   (word(x), word(y), word(z)), "{%5,%6,%7,%7}", "%8")
__LOCKSTEP_TEXTURE(texCubemapLayered, "acube", (float x, float y, float z, int layer), (x, y, z, layer),
                   (u32(layer), word(x), word(y), word(z)), "{%5,%6,%7,%8}", "%9")

__LOCKSTEP_TEXTURE_FUNCTION(tex1DGrad, (float x, float dx, float dy), (x, dx, dy),
    (word(x), word(dx), word(dy)),
    __LOCKSTEP_FETCH("tex.grad.1d", "f32", "{%5}], {%6}, {%7}"))
__LOCKSTEP_TEXTURE_FUNCTION(tex2DGrad, (float x, float y, float2 dx, float2 dy), (x, y, dx, dy),
    (word(x), word(y), word(dx.x), word(dx.y), word(dy.x), word(dy.y)),
    __LOCKSTEP_FETCH("tex.grad.2d", "f32", "{%5,%6}], {%7,%8}, {%9,%10}"))
__LOCKSTEP_TEXTURE_FUNCTION(tex3DGrad, (float x, float y, float z, float4 dx, float4 dy), (x, y, z, dx, dy),
    (word(x), word(y), word(z), word(dx.x), word(dx.y), word(dx.z), word(dy.x), word(dy.y), word(dy.z)),
    __LOCKSTEP_FETCH("tex.grad.3d", "f32", "{%5,%6,%7,%7}], {%8,%9,%10,%10}, {%11,%12,%13,%13}"))
__LOCKSTEP_TEXTURE_FUNCTION(tex1DLayeredGrad, (float x, int layer, float dx, float dy), (x, layer, dx, dy),
    (u32(layer), word(x), word(dx), word(dy)),
    __LOCKSTEP_FETCH("tex.grad.a1d", "f32", "{%5,%6}], {%7}, {%8}"))
__LOCKSTEP_TEXTURE_FUNCTION(tex2DLayeredGrad, (float x, float y, int layer, float2 dx, float2 dy), (x, y, layer, dx, dy),
    (u32(layer), word(x), word(y), word(dx.x), word(dx.y), word(dy.x), word(dy.y)),
    __LOCKSTEP_FETCH("tex.grad.a2d", "f32", "{%5,%6,%7,%7}], {%8,%9}, {%10,%11}"))
__LOCKSTEP_TEXTURE_FUNCTION(texCubemapGrad, (float x, float y, float z, float4 dx, float4 dy), (x, y, z, dx, dy),
    (word(x), word(y), word(z), word(dx.x), word(dx.y), word(dx.z), word(dy.x), word(dy.y), word(dy.z)),
    __LOCKSTEP_FETCH("tex.grad.cube", "f32", "{%5,%6,%7,%7}], {%8,%9,%10,%10}, {%11,%12,%13,%13}"))
__LOCKSTEP_TEXTURE_FUNCTION(texCubemapLayeredGrad, (float x, float y, float z, int layer, float4 dx, float4 dy), (x, y, z, layer, dx, dy),
    (u32(layer), word(x), word(y), word(z), word(dx.x), word(dx.y), word(dx.z), word(dy.x), word(dy.y), word(dy.z)),
    __LOCKSTEP_FETCH("tex.grad.acube", "f32", "{%5,%6,%7,%8}], {%9,%10,%11,%11}, {%12,%13,%14,%14}"))

__LOCKSTEP_TEXTURE_FUNCTION(tex2Dgather, (float x, float y, int channel = 0), (x, y, channel), (word(x), word(y)),
    if (channel == 1) { __LOCKSTEP_FETCH("tld4.g.2d", "f32", "{%5,%6}]") }
    else if (channel == 2) { __LOCKSTEP_FETCH("tld4.b.2d", "f32", "{%5,%6}]") }
    else if (channel == 3) { __LOCKSTEP_FETCH("tld4.a.2d", "f32", "{%5,%6}]") }
    else { __LOCKSTEP_FETCH("tld4.r.2d", "f32", "{%5,%6}]") })
// clang-format on

#undef __LOCKSTEP_TEXTURE
#undef __LOCKSTEP_TEXTURE_FUNCTION
#undef __LOCKSTEP_LIST
#undef __LOCKSTEP_FETCH
#undef __LOCKSTEP_FETCH_AS
