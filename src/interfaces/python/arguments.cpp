#include "interfaces/python/arguments.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "interfaces/cli/parameter_types.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::python {
namespace {

using AnyArray = nb::ndarray<nb::ro>;

/// `kind` is NumPy's letter. What has no name here, such as an 8-bit float, counts as its bits.
cli::ElementType elementType(char kind, size_t size) {
  for (const char wanted : {kind, 'u'}) {
    for (const cli::ElementType& type : cli::allElementTypes()) {
      if (type.kind == wanted && type.size == size) return type;
    }
  }
  return elementType('u', 1);
}

cli::ElementType elementTypeOf(const AnyArray& array) {
  constexpr std::string_view kKindOfCode = "iufuVcb";
  const uint8_t code = array.dtype().code;
  return elementType(code < kKindOfCode.size() ? kKindOfCode[code] : 'u', array.itemsize());
}

void requireDense(std::span<const int64_t> shape, std::span<const int64_t> strides, int64_t step) {
  if (std::ranges::count(shape, 0) != 0) return;
  for (size_t axis = strides.size(); axis-- != 0; step *= shape[axis]) {
    if (shape[axis] == 1 || strides[axis] == step) continue;
    fail(
        "a kernel gets only an array's address, and this array is not contiguous in row-major "
        "order; pass numpy.ascontiguousarray(array) or tensor.contiguous()");
  }
}

std::vector<std::byte> numberAs(const Parameter& parameter, nb::handle number) {
  const bool isFloat = PyFloat_Check(number.ptr());
  const nb::object plain = isFloat ? nb::object(nb::float_(PyFloat_AsDouble(number.ptr())))
                                   : nb::steal(PyNumber_Long(number.ptr()));
  const std::string text = nb::repr(plain).c_str();
  std::string type = parameter.type;
  if (contains(type, "+") && !type.starts_with('*'))
    fail("the kernel takes a structure here; pass a ctypes.Structure, a NumPy record or bytes");
  if (type == "?" && isFloat) {
    type = fmt::format("f{}", parameter.size * 8);
  } else if (!isAmong(type, "f16 bf16 f32 f64")) {
    if (isFloat)
      fail("the kernel takes {} here, not the float {}",
           type.starts_with('*') ? "an array" : "an integer", text);
    // Signs are not known, so either range is taken.
    type = fmt::format("{}{}", text.starts_with('-') ? 'i' : 'u', parameter.size * 8);
  }
  return cli::parseValue(type + "=" + text).bytes;
}

std::vector<std::byte> bytesIn(const nb::bytes& bytes) {
  const auto* first = static_cast<const std::byte*>(bytes.data());
  return {first, first + bytes.size()};
}

uint64_t addressInInterface(const Parameter& parameter, const nb::dict& interface) {
  const auto type = nb::cast<std::string>(interface["typestr"]);
  const auto size = parseInteger<int64_t>(std::string_view(type).substr(2)).value_or(1);
  if (type.starts_with('>')) fail("the array is big-endian");
  cli::requireFit(parameter.type, cli::Array{.type = elementType(type.at(1), size)});
  if (interface.contains("strides") && !interface["strides"].is_none()) {
    requireDense(nb::cast<std::vector<int64_t>>(interface["shape"]),
                 nb::cast<std::vector<int64_t>>(interface["strides"]), size);
  }
  return nb::cast<uint64_t>(interface["data"][0]);
}

}  // namespace

void Arguments::add(const Parameter& parameter, nb::handle value) {
  if (value.is_none()) {
    if (parameter.type != "?") cli::requireFit(parameter.type, cli::parseValue("u64=0"));
    arguments_.emplace_back(uint64_t{0});
  } else if (PyLong_Check(value.ptr()) || PyFloat_Check(value.ptr())) {
    arguments_.emplace_back(numberAs(parameter, value));
  } else if (nb::isinstance<nb::bytes>(value)) {
    arguments_.emplace_back(bytesIn(nb::borrow<nb::bytes>(value)));
  } else if (nb::isinstance<nb::dict>(value)) {
    arguments_.emplace_back(addressInInterface(parameter, nb::borrow<nb::dict>(value)));
  } else {
    addArray(parameter, value);
  }
}

void Arguments::addArray(const Parameter& parameter, nb::handle value) {
  nb::ndarray<> writable;
  const bool isWritable = nb::try_cast(value, writable, /*convert=*/false);
  AnyArray array(writable);
  if (!isWritable && !nb::try_cast(value, array, /*convert=*/false)) {
    fail(
        "cannot pass this {}; a kernel takes numbers, None, structures, and arrays of numbers in "
        "the host's byte order",
        nb::inst_name(value).c_str());
  }
  cli::requireFit(parameter.type, cli::Array{.type = elementTypeOf(array)});
  requireDense({array.shape_ptr(), array.ndim()}, {array.stride_ptr(), array.ndim()}, 1);
  auto* first = static_cast<std::byte*>(const_cast<void*>(array.data()));
  const bool isOnHost = array.device_type() == nb::device::cpu::value;
  if (isOnHost && array.nbytes() != 0)
    hostArrays_.push_back({arguments_.size(), {first, array.nbytes()}, isWritable});
  arguments_.emplace_back(isOnHost ? uint64_t{0} : reinterpret_cast<uint64_t>(first));
  kept_.push_back(std::move(array));
}

const std::vector<Argument>& Arguments::upload(const Device& device) {
  std::ranges::sort(hostArrays_, {}, [](const HostArray& array) { return array.bytes.data(); });
  for (const HostArray& array : hostArrays_) {
    if (mirrors_.empty() || array.bytes.data() >= std::to_address(mirrors_.back().bytes.end()))
      mirrors_.push_back({array.bytes, {}});
    Mirror& mirror = mirrors_.back();
    mirror.bytes = {mirror.bytes.data(), std::max(std::to_address(mirror.bytes.end()),
                                                  std::to_address(array.bytes.end()))};
    mirror.arrays.push_back(array);
  }
  for (Mirror& mirror : mirrors_) {
    const Buffer& buffer = mirror.buffer.emplace(device.upload(mirror.bytes));
    for (const HostArray& array : mirror.arrays)
      arguments_[array.index] = buffer.address() + (array.bytes.data() - mirror.bytes.data());
  }
  return arguments_;
}

void Arguments::download() const {
  std::optional<size_t> changed;
  for (const Mirror& mirror : mirrors_) {
    if (std::ranges::all_of(mirror.arrays, &HostArray::writable)) {
      mirror.buffer->read(mirror.bytes);
      continue;
    }
    const std::vector<std::byte> results = mirror.buffer->download<std::byte>();
    const auto resultOf = [&](const HostArray& array) {
      return std::span(results).subspan(array.bytes.data() - mirror.bytes.data(),
                                        array.bytes.size());
    };
    for (const HostArray& array : mirror.arrays) {
      if (array.writable) std::ranges::copy(resultOf(array), array.bytes.begin());
    }
    for (const HostArray& array : mirror.arrays) {
      if (!std::ranges::equal(resultOf(array), array.bytes)) changed = array.index;
    }
  }
  if (changed) fail("the kernel has written to argument {}, which is read-only", *changed);
}

}  // namespace lockstep::python
