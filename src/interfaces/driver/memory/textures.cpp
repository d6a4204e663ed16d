#include "interfaces/driver/memory/textures.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "interfaces/driver/memory/allocation.h"
#include "interfaces/driver/memory/arrays.h"
#include "interfaces/driver/memory/objects.h"

namespace lockstep::driver {

struct Texture {
  const Context* owner = nullptr;
  CUDA_RESOURCE_DESC resource;
  std::optional<CUDA_TEXTURE_DESC> sampling;  ///< None for a surface.
  device::OwnedMemory descriptor;
};

namespace {

TextureDescriptor describe(const TexelFormat& format) {
  return {format.bytes, format.channelBits, format.kind};
}

TextureDescriptor describeArrays(std::span<const CUarray> levels) {
  const std::shared_ptr<Array> first = memoryObjects().arrays.get(levels.front());
  TextureDescriptor texture = describe(first->format);
  texture.layers = hasLayers(first->shape) ? first->slices() : 0;
  texture.lastLevel = levels.size() - 1;
  for (size_t index = 0; index < levels.size(); ++index) {
    const std::shared_ptr<Array> array = memoryObjects().arrays.get(levels[index]);
    TextureLevel& level = texture.levels.at(index);
    level.address = array->address;
    level.rowPitch = array->rowBytes();
    level.slicePitch = array->rowBytes() * array->rows();
    level.size[0] = array->shape.Width;
    level.size[1] = array->rows();
    level.size[2] = texture.layers != 0 ? 1 : array->slices();
  }
  return texture;
}

/// The rows need not lie wholly in an allocation: only the texels that are fetched must.
TextureDescriptor describeRows(const TexelFormat& format, CUdeviceptr address, uint32_t width,
                               uint32_t height, uint32_t pitch) {
  require(width != 0 && height != 0 && address % kTextureAlignment == 0);
  allocationAt(address);
  TextureDescriptor texture = describe(format);
  texture.isPitched = 1;
  texture.levels.front() = {address, 0, {width, height, 1}, pitch};
  return texture;
}

TextureDescriptor describeResource(const CUDA_RESOURCE_DESC& resource) {
  switch (resource.resType) {
    case CU_RESOURCE_TYPE_ARRAY:
      return describeArrays({&resource.res.array.hArray, 1});
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
      return describeArrays(
          memoryObjects().mipmaps.get(resource.res.mipmap.hMipmappedArray)->levels);
    case CU_RESOURCE_TYPE_LINEAR: {
      const auto& row = resource.res.linear;
      const TexelFormat format(row.format, row.numChannels);
      require(row.sizeInBytes / format.bytes <= kMaxLinearTexels);
      return describeRows(format, row.devPtr, row.sizeInBytes / format.bytes, 1, 0);
    }
    case CU_RESOURCE_TYPE_PITCH2D: {
      const auto& rows = resource.res.pitch2D;
      const TexelFormat format(rows.format, rows.numChannels);
      require(rows.width <= kMaxArrayWidth && rows.height <= kMaxArrayHeight);
      require(rows.pitchInBytes % kTexturePitchAlignment == 0 &&
              rows.pitchInBytes <= kMaxTexturePitch &&
              rows.width * format.bytes <= rows.pitchInBytes);
      return describeRows(format, rows.devPtr, rows.width, rows.height, rows.pitchInBytes);
    }
  }
  throw ApiError{CUDA_ERROR_INVALID_VALUE};
}

bool returnsFloats(const TextureDescriptor& texture) {
  return texture.channelKind == ChannelKind::Float || texture.divisor != 0;
}

void setAddressing(TextureDescriptor& texture, const CUDA_TEXTURE_DESC& sampling) {
  texture.normalizedCoordinates = (sampling.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0 ? 1 : 0;
  for (size_t axis = 0; axis < texture.addressModes.size(); ++axis) {
    const auto mode = std::bit_cast<AddressMode>(sampling.addressMode[axis]);
    require(mode <= AddressMode::Border);
    // Only normalized coordinates repeat.
    const bool applies = texture.normalizedCoordinates != 0 || mode == AddressMode::Border;
    texture.addressModes[axis] = applies ? mode : AddressMode::Clamp;
  }
  // For integer texels too: the program puts the integers' bits into the floats.
  texture.border = std::bit_cast<decltype(texture.border)>(sampling.borderColor);
}

void setFilters(TextureDescriptor& texture, const CUDA_TEXTURE_DESC& sampling) {
  const auto isLinear = [&](CUfilter_mode given) {
    const auto mode = std::bit_cast<uint32_t>(given);
    require(mode == CU_TR_FILTER_MODE_POINT || mode == CU_TR_FILTER_MODE_LINEAR);
    return returnsFloats(texture) ? mode : 0;
  };
  texture.filters = isLinear(sampling.filterMode);
  texture.filtersLevels = isLinear(sampling.mipmapFilterMode);
  if (texture.filters != 0 && (sampling.flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0)
    refuse("filtering across the faces of a cubemap");
  const auto existing = [&](float level) {
    return std::fmin(std::fmax(level, 0.0F), static_cast<float>(texture.lastLevel));
  };
  texture.levelBias = sampling.mipmapLevelBias;
  texture.leastLevel = existing(sampling.minMipmapLevelClamp);
  texture.greatestLevel = existing(sampling.maxMipmapLevelClamp);
}

TextureDescriptor describeTexture(const CUDA_RESOURCE_DESC& resource,
                                  const CUDA_TEXTURE_DESC& sampling) {
  if ((sampling.flags & CU_TRSF_SRGB) != 0) refuse("sRGB textures");
  TextureDescriptor texture = describeResource(resource);
  if (texture.channelKind != ChannelKind::Float && texture.channelBits < 32 &&
      (sampling.flags & CU_TRSF_READ_AS_INTEGER) == 0) {
    const unsigned bits =
        texture.channelBits - (texture.channelKind == ChannelKind::Signed ? 1 : 0);
    texture.divisor = static_cast<float>((1 << bits) - 1);
  }
  if (resource.resType == CU_RESOURCE_TYPE_LINEAR) {
    texture.addressModes.fill(AddressMode::Border);
    return texture;
  }
  setAddressing(texture, sampling);
  setFilters(texture, sampling);
  if (resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) texture.normalizedCoordinates = 1;
  return texture;
}

CUtexObject publish(const TextureDescriptor& descriptor, Texture texture) {
  device::Memory& memory = theDevice().memory();
  const CUdeviceptr address = memory.allocate({.size = sizeof descriptor,
                                               .kind = engine::MemoryKind::Internal,
                                               .writable = false,
                                               .name = "texture object"});
  texture.descriptor = {memory, address};
  std::memcpy(memory.storageOf(address), &descriptor, sizeof descriptor);
  if (engine::DeviceObserver* observer = theDevice().observer())
    observer->written(address, sizeof descriptor, 0);
  memoryObjects().textures.addAs(address, std::make_shared<Texture>(std::move(texture)));
  return address;
}

}  // namespace

void forgetTexturesOf(const Context& context) {
  memoryObjects().textures.removeIf(
      [&](const Texture& texture) { return texture.owner == &context; });
}

extern "C" {

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* sampling, const CUDA_RESOURCE_VIEW_DESC* view) {
  return guarded([&] {
    const Context& owner = currentContext();
    require(texture != nullptr && resource != nullptr && sampling != nullptr);
    if (view != nullptr) refuse("resource views of textures");
    *texture = publish(describeTexture(*resource, *sampling),
                       {.owner = &owner, .resource = *resource, .sampling = *sampling});
  });
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  return guarded([&] {
    const Context& owner = currentContext();
    require(surface != nullptr && deref(resource).resType == CU_RESOURCE_TYPE_ARRAY);
    *surface = publish(describeResource(*resource), {.owner = &owner, .resource = *resource});
  });
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject texture) {
  return guarded([&] { deref(resource) = memoryObjects().textures.get(texture)->resource; });
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* sampling, CUtexObject texture) {
  return guarded([&] {
    const std::optional<CUDA_TEXTURE_DESC> found = memoryObjects().textures.get(texture)->sampling;
    if (!found) throw ApiError{CUDA_ERROR_INVALID_VALUE};
    deref(sampling) = *found;
  });
}

// Programs destroy an object straight after the launch that uses it, and get away with that.
CUresult cuTexObjectDestroy(CUtexObject texture) {
  return guarded([&] {
    if (texture == 0) return;
    synchronize(boundContext());
    memoryObjects().textures.remove(texture);
  });
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject surface) {
  return cuTexObjectGetResourceDesc(resource, surface);
}

CUresult cuSurfObjectDestroy(CUsurfObject surface) { return cuTexObjectDestroy(surface); }

}  // extern "C"
}  // namespace lockstep::driver
