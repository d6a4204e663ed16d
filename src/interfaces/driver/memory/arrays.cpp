#include "interfaces/driver/memory/arrays.h"

#include <bit>

#include "interfaces/driver/graphs/capture.h"
#include "interfaces/driver/memory/allocation.h"
#include "interfaces/driver/memory/objects.h"

namespace lockstep::driver {
namespace {

void checkShape(const CUDA_ARRAY3D_DESCRIPTOR& shape) {
  if (shape.Flags >= 2 * CUDA_ARRAY3D_TEXTURE_GATHER) refuse("depth, sparse or deferred arrays");
  const auto fits = [&](size_t width, size_t height, size_t depth) {
    return shape.Width <= width && shape.Height <= height && shape.Depth <= depth;
  };
  require(shape.Width != 0);
  if ((shape.Flags & CUDA_ARRAY3D_CUBEMAP) != 0) {
    const bool isLayered = (shape.Flags & CUDA_ARRAY3D_LAYERED) != 0;
    require(shape.Width == shape.Height && (isLayered ? shape.Depth % 6 == 0 : shape.Depth == 6));
  }
  if (hasLayers(shape)) {
    require(shape.Depth != 0 && fits(kMaxLayerSide, kMaxLayerSide, kMaxLayers));
  } else if (shape.Depth != 0) {
    require(shape.Height != 0 && fits(kMaxVolumeSide, kMaxVolumeSide, kMaxVolumeSide));
  } else {
    require(fits(kMaxArrayWidth, kMaxArrayHeight, 0));
  }
  require((shape.Flags & CUDA_ARRAY3D_TEXTURE_GATHER) == 0 ||
          (shape.Height != 0 && fits(kMaxLayerSide, kMaxLayerSide, 0)));
}

CUarray createArray(const CUDA_ARRAY3D_DESCRIPTOR& shape, bool isPartOfMipmap) {
  Context& owner = currentContext();
  checkShape(shape);
  requireSafeDuringCaptures(owner);
  Array array{shape, {shape.Format, shape.NumChannels}, &owner, isPartOfMipmap};
  array.address =
      theDevice().memory().allocate({.size = array.rowBytes() * array.rows() * array.slices(),
                                     .owner = &owner.work(),
                                     .name = "array"});
  return memoryObjects().arrays.add(std::make_shared<Array>(array));
}

void destroyArrays(std::span<const CUarray> arrays) {
  for (CUarray array : arrays)
    theDevice().memory().release(memoryObjects().arrays.remove(array)->address);
}

CUDA_ARRAY3D_DESCRIPTOR halved(CUDA_ARRAY3D_DESCRIPTOR shape) {
  const auto halve = [](size_t& size) { size = size > 1 ? size / 2 : size; };
  halve(shape.Width);
  halve(shape.Height);
  if (!hasLayers(shape)) halve(shape.Depth);
  return shape;
}

}  // namespace

TexelFormat::TexelFormat(CUarray_format format, unsigned channels) {
  if (format >= CU_AD_FORMAT_UNSIGNED_INT8 && format <= CU_AD_FORMAT_UNSIGNED_INT32) {
    kind = ChannelKind::Unsigned;
    channelBits = 8 << (format - CU_AD_FORMAT_UNSIGNED_INT8);
  } else if (format >= CU_AD_FORMAT_SIGNED_INT8 && format <= CU_AD_FORMAT_SIGNED_INT32) {
    kind = ChannelKind::Signed;
    channelBits = 8 << (format - CU_AD_FORMAT_SIGNED_INT8);
  } else if (format == CU_AD_FORMAT_HALF) {
    channelBits = 16;
  } else if (format != CU_AD_FORMAT_FLOAT) {
    require(format > CU_AD_FORMAT_FLOAT);
    refuse("compressed, planar or packed texel formats");
  }
  require(channels == 1 || channels == 2 || channels == 4);
  bytes = channels * channelBits / 8;
}

void forgetArraysOf(const Context& context) {
  memoryObjects().arrays.removeIf([&](const Array& array) { return array.owner == &context; });
  memoryObjects().mipmaps.removeIf([&](const Mipmap& mipmap) { return mipmap.owner == &context; });
}

extern "C" {

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* shape) {
  return guarded([&] {
    require(array != nullptr);
    *array = createArray(deref(shape), false);
  });
}

CUresult cuArrayCreate(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* shape) {
  return guarded([&] {
    require(array != nullptr && shape != nullptr);
    *array =
        createArray({shape->Width, shape->Height, 0, shape->Format, shape->NumChannels, 0}, false);
  });
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* shape, CUarray array) {
  return guarded([&] { deref(shape) = memoryObjects().arrays.get(array)->shape; });
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR* shape, CUarray array) {
  return guarded([&] {
    const CUDA_ARRAY3D_DESCRIPTOR whole = memoryObjects().arrays.get(array)->shape;
    require(whole.Depth == 0);
    deref(shape) = {whole.Width, whole.Height, whole.Format, whole.NumChannels};
  });
}

CUresult cuArrayDestroy(CUarray array) {
  return guarded([&] {
    require(!memoryObjects().arrays.get(array)->isPartOfMipmap);
    waitBeforeFreeing();
    destroyArrays({&array, 1});
  });
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* handle, const CUDA_ARRAY3D_DESCRIPTOR* wanted,
                                unsigned levels) {
  return guarded([&] {
    require(handle != nullptr);
    CUDA_ARRAY3D_DESCRIPTOR shape = deref(wanted);
    const size_t longest =
        std::max({shape.Width, shape.Height, hasLayers(shape) ? 1 : shape.Depth});
    require(longest <= kMaxLayerSide);
    levels = std::max(1U, std::min<unsigned>(levels, std::bit_width(longest)));
    const auto mipmap = std::make_shared<Mipmap>(&currentContext());
    try {
      for (; levels != 0; --levels, shape = halved(shape))
        mipmap->levels.push_back(createArray(shape, true));
    } catch (...) {
      destroyArrays(mipmap->levels);
      throw;
    }
    *handle = memoryObjects().mipmaps.add(mipmap);
  });
}

CUresult cuMipmappedArrayGetLevel(CUarray* array, CUmipmappedArray handle, unsigned level) {
  return guarded([&] {
    const std::shared_ptr<Mipmap> mipmap = memoryObjects().mipmaps.get(handle);
    require(level < mipmap->levels.size());
    deref(array) = mipmap->levels[level];
  });
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap) {
  return guarded([&] {
    waitBeforeFreeing();
    destroyArrays(memoryObjects().mipmaps.remove(mipmap)->levels);
  });
}

}  // extern "C"
}  // namespace lockstep::driver
