// Expected values follow the programming guide's "Texture Fetching", worked by hand.
// RUN: lockstep run --engine interpreter %s
// RUN: lockstep run --engine jit-only %s
// RUN: %if nvcc-13 %{ nvcc -w -std=c++20 --extended-lambda -cudart shared %s -o %t %}
// RUN: %if nvcc-13 %{ lockstep run -- %t %}
// RUN: not lockstep build --target gfx1100 --emit asm %s -o %t 2>&1 | FileCheck %s
// CHECK: lockstep has textures on NVIDIA targets only
#include <cassert>
#include <vector>

#include "Inputs/expect.h"

#define OK(...) (assert((__VA_ARGS__) == cudaSuccess))

using Texture = cudaTextureObject_t;

template <class T>
cudaArray_t arrayOf(std::vector<T> texels, cudaExtent extent, unsigned flags = 0,
                    cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) {
  cudaMemcpy3DParms copy{};
  OK(cudaMalloc3DArray(&copy.dstArray, &format, extent, flags));
  copy.extent = {extent.width, max(extent.height, size_t{1}), max(extent.depth, size_t{1})};
  copy.srcPtr = {texels.data(), extent.width * sizeof(T), extent.width, copy.extent.height};
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
  return copy.dstArray;
}

cudaResourceDesc resourceOf(cudaArray_t array) {
  return {cudaResourceTypeArray, {.array = {array}}};
}

Texture textureOf(cudaResourceDesc resource, cudaTextureDesc sampling = {}) {
  Texture texture = 0;
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

Texture textureOf(cudaArray_t array, cudaTextureDesc sampling = {}) {
  return textureOf(resourceOf(array), sampling);
}

template <class Body>
__global__ void run(Body body) {
  body();
}

struct Textures {
  Texture of[6];
};

void addressing() {
  cudaArray_t ramp = arrayOf<float>({10, 20, 30, 40}, {4, 0, 0});
  const Textures t{textureOf(ramp),
                   textureOf(ramp, {.addressMode = {cudaAddressModeWrap}, .normalizedCoords = 1}),
                   textureOf(ramp, {.addressMode = {cudaAddressModeMirror}, .normalizedCoords = 1}),
                   textureOf(ramp, {.addressMode = {cudaAddressModeBorder}, .borderColor = {-7}}),
                   textureOf(ramp, {.filterMode = cudaFilterModeLinear}),
                   textureOf(ramp, {.filterMode = cudaFilterModeLinear, .normalizedCoords = 1})};
  // Each lane has its own texture.
  run<<<1, 6>>>([=] __device__ {
    constexpr float kX[6][4] = {{-3, 1.99f, 2, 1e30f},     {-0.1f, 1.3f, 7.5f, -2},
                                {-0.1f, 1.1f, 1.8f, 2.3f}, {-0.01f, 0, 3.9f, 4},
                                {0.25f, 1, 1.75f, 0.503f}, {0, 0.25f, 0.9375f, 1.375f}};
    constexpr float kWant[6][4] = {{10, 20, 30, 40},
                                   {40, 20, 30, 10},
                                   {10, 40, 10, 20},
                                   {-7, 10, 40, -7},
                                   {10, 15, 22.5f, 10 + 10 / 256.f},
                                   {25, 15, 32.5f, 20}};
    for (int i = 0; i < 4; ++i)
      EXPECT(tex1D<float>(t.of[threadIdx.x], kX[threadIdx.x][i]) == kWant[threadIdx.x][i]);
  });
}

void formats() {
  const cudaTextureDesc asFractions{.readMode = cudaReadModeNormalizedFloat};
  cudaArray_t bytes = arrayOf<uchar4>({{0, 51, 255, 7}}, {1, 0, 0});
  cudaArray_t shorts = arrayOf<short2>({{-32768, 32767}}, {1, 0, 0});
  const Texture t[] = {textureOf(bytes), textureOf(bytes, asFractions), textureOf(shorts),
                       textureOf(shorts, asFractions),
                       textureOf(arrayOf<ushort4>({{0x3c00, 0xc100, 0, 0x3800}}, {1, 0, 0}, 0,
                                                  cudaCreateChannelDescHalf4()))};
  int4* row;
  cudaMallocManaged(&row, 2 * sizeof(int4));
  row[1] = {-1, 2, INT_MIN, 4};
  const Texture linear = textureOf(
      {cudaResourceTypeLinear, {.linear = {row, cudaCreateChannelDesc<int4>(), 2 * sizeof(int4)}}});
  run<<<1, 1>>>([=] __device__ {
    const auto whole = tex1D<uchar4>(t[0], 0);
    const auto fractions = tex1D<float4>(t[1], 0);
    const auto halves = tex1D<float4>(t[4], 0);
    EXPECT(whole.y == 51 && whole.w == 7 && fractions.y == 0.2f && fractions.z == 1);
    EXPECT(tex1D<short2>(t[2], 0).x == -32768 && tex1D<float2>(t[3], 0).x == -1 &&
           tex1D<float2>(t[3], 0).y == 1);
    EXPECT(halves.x == 1 && halves.y == -2.5f && halves.w == 0.5f);
    int4 texel;
    tex1Dfetch(&texel, linear, 1);
    EXPECT(texel.x == -1 && texel.z == INT_MIN && tex1Dfetch<int4>(linear, 2).w == 0);
  });
}

void geometries() {
  const cudaTextureDesc filtered{.filterMode = cudaFilterModeLinear};
  std::vector<float> count(48);
  for (int i = 0; i < 48; ++i) count[i] = i;
  const Texture plane = textureOf(arrayOf(count, {2, 2, 0}), filtered);
  const Texture volume = textureOf(arrayOf(count, {2, 2, 2}), filtered);
  const Texture rows = textureOf(arrayOf(count, {4, 0, 3}, cudaArrayLayered));
  const Texture planes = textureOf(arrayOf(count, {2, 2, 3}, cudaArrayLayered));
  const Texture cubes = textureOf(arrayOf(count, {2, 2, 12}, cudaArrayLayered | cudaArrayCubemap));
  run<<<1, 1>>>([=] __device__ {
    EXPECT(tex2D<float>(plane, 0.75f, 1) == 1.25f && tex3D<float>(volume, 1, 1, 0.75f) == 2.5f);
    const auto four = tex2Dgather<float4>(plane, 1, 1);
    EXPECT(four.x == 2 && four.y == 3 && four.z == 1 && four.w == 0);
    EXPECT(tex1DLayered<float>(rows, 1, 2) == 9 && tex2DLayered<float>(planes, 0, 1, 99) == 10);
    const float h = 0.5f;
    const float directions[6][3] = {{1, h, h},    {-1, -h, h}, {h, 1, -h},
                                    {-h, -1, -h}, {h, h, 1},   {h, -h, -1}};
    const int texel[6] = {0, 3, 1, 2, 1, 2};
    for (int face = 0; face < 6; ++face) {
      const float* d = directions[face];
      EXPECT(texCubemapLayered<float>(cubes, d[0], d[1], d[2], 1) == 24 + 4 * face + texel[face]);
    }
  });
}

void mipmaps() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
  OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, {4, 4, 0}, 99));
  cudaArray_t level;
  for (int index = 0; index < 3; ++index) {
    const std::vector<float> texels(16 >> 2 * index, 100 * index);
    OK(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, index));
    OK(cudaMemcpyToArray(level, 0, 0, texels.data(), 4 * texels.size(), cudaMemcpyHostToDevice));
  }
  cudaTextureDesc sampling{.normalizedCoords = 1, .maxMipmapLevelClamp = 9};
  const Texture nearest = textureOf(resource, sampling);
  sampling.mipmapFilterMode = cudaFilterModeLinear;
  const Texture blended = textureOf(resource, sampling);
  run<<<1, 1>>>([=] __device__ {
    EXPECT(tex2DLod<float>(nearest, 0.5f, 0.5f, 0.75f) == 100);
    EXPECT(tex2DLod<float>(blended, 0.5f, 0.5f, 1.25f) == 125 &&
           tex2DLod<float>(blended, 0, 0, 7) == 200);
    EXPECT(tex2DGrad<float>(nearest, 0.5f, 0.5f, {0.5f, 0}, {0, 0.25f}) == 100);
  });
}

// At the middle of a face of 4 by 4 texels, a sideways step of 1 crosses two of them.
void cubeGradients() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
  OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, {4, 4, 6}, 3,
                              cudaArrayCubemap));
  for (size_t index = 0; index < 3; ++index) {
    const size_t side = 4 >> index;
    std::vector<float> texels(6 * side * side, 100 * index);
    cudaMemcpy3DParms copy{.srcPtr = {texels.data(), 4 * side, side, side},
                           .extent = {side, side, 6},
                           .kind = cudaMemcpyHostToDevice};
    OK(cudaGetMipmappedArrayLevel(&copy.dstArray, resource.res.mipmap.mipmap, index));
    OK(cudaMemcpy3D(&copy));
  }
  const Texture cube = textureOf(resource, {.normalizedCoords = 1, .maxMipmapLevelClamp = 9});
  run<<<1, 1>>>([=] __device__ {
    EXPECT(texCubemapGrad<float>(cube, 0, -1, 0, {1, 0, 0}, {}) == 100);
    EXPECT(texCubemapGrad<float>(cube, 0, -1, 0, {0, 8, 0}, {}) == 0);
    EXPECT(texCubemapGrad<float>(cube, 2, 1, 0, {}, {8, 0, 0}) == 200);
  });
}

// Only PTX has these.
void formattedSurfaces() {
  const auto surfaceOf = [](cudaArray_t array) {
    const cudaResourceDesc resource = resourceOf(array);
    cudaSurfaceObject_t surface;
    OK(cudaCreateSurfaceObject(&surface, &resource));
    return surface;
  };
  const auto pairs =
      surfaceOf(arrayOf<char2>({{1, 2}, {3, 4}, {5, 6}}, {3, 0, 0}, cudaArraySurfaceLoadStore));
  const auto words = surfaceOf(arrayOf<int>({1, 2}, {2, 0, 0}, cudaArraySurfaceLoadStore));
  run<<<1, 1>>>([=] __device__ {
    unsigned type, order;
    asm volatile("sust.p.1d.v4.b32.trap [%0, {%1}], {%2, %3, %1, %1};" ::"l"(pairs), "r"(1),
                 "r"(-7), "r"(300)
                 : "memory");
    asm volatile("sured.p.min.1d.b32.clamp [%0, {%1}], %2;" ::"l"(words), "r"(9), "r"(-3)
                 : "memory");
    asm("suq.channel_data_type.b32 %0, [%2]; suq.channel_order.b32 %1, [%2];"
        : "=r"(type), "=r"(order)
        : "l"(pairs));
    EXPECT(surf1Dread<short>(pairs, 2) == 0x7ff9 && surf1Dread<short>(pairs, 4) == 0x0605);
    EXPECT(surf1Dread<int>(words, 4) == -3 && type == 0x10d7 && order == 0x10b2);
  });
}

cudaSurfaceObject_t surfaces() {
  cudaArray_t array = arrayOf<int>({1, 2, 3, 4, 5, 6}, {2, 3, 0}, cudaArraySurfaceLoadStore);
  const cudaResourceDesc resource = resourceOf(array);
  cudaSurfaceObject_t surface;
  OK(cudaCreateSurfaceObject(&surface, &resource));
  run<<<1, 1>>>([=] __device__ {
    EXPECT(surf2Dread<int2>(surface, 0, 1).y == 4 && surf2Dread<char>(surface, 4, 2) == 6);
    EXPECT(surf2Dread<int>(surface, 8, -1, cudaBoundaryModeClamp) == 2);
    EXPECT(surf2Dread<int>(surface, 0, 3, cudaBoundaryModeZero) == 0);
    surf2Dwrite(short{9}, surface, 4, 1);
    surf2Dwrite(77, surface, 8, 1, cudaBoundaryModeZero);
  });
  int after[3];
  OK(cudaMemcpyFromArray(after, array, 4, 1, sizeof after, cudaMemcpyDeviceToHost));
  assert(after[0] == 9 && after[1] == 5 && after[2] == 6);
  return surface;
}

void errors() {
  cudaArray_t array = arrayOf<int>({1}, {1, 0, 0});
  const cudaResourceDesc resource = resourceOf(array);
  const auto create = [&](cudaTextureDesc sampling) {
    Texture texture;
    return cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  };
  assert(create({.filterMode = cudaFilterModeLinear}) == cudaErrorInvalidFilterSetting);
  assert(create({.readMode = cudaReadModeNormalizedFloat}) == cudaErrorInvalidNormSetting);
  int two[2] = {};
  assert(cudaMemcpy2DToArray(array, 0, 0, two, 8, 8, 1, cudaMemcpyHostToDevice) ==
         cudaErrorInvalidValue);
  OK(cudaFreeArray(array));
  assert(create({}) == cudaErrorInvalidResourceHandle);
  const cudaChannelFormatDesc three = cudaCreateChannelDesc<float3>();
  assert(cudaMallocArray(&array, &three, 4) == cudaErrorInvalidChannelDescriptor);
  cudaGetLastError();
}

int main() {
  errors();
  addressing();
  formats();
  geometries();
  mipmaps();
  cubeGradients();
  formattedSurfaces();
  const cudaSurfaceObject_t surface = surfaces();
  const int failed = verdict();
  run<<<1, 1>>>([=] __device__ { surf2Dwrite(1, surface, 8, 0); });
  return failed != 0 || cudaDeviceSynchronize() == cudaSuccess;
}
