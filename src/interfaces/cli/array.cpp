#include "interfaces/cli/array.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "support/bits.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::cli {
namespace {

constexpr auto kElementTypes = std::to_array<ElementType>({
    {"bool", 'b', 1},
    {"i8", 'i', 1},
    {"i16", 'i', 2},
    {"i32", 'i', 4},
    {"i64", 'i', 8},
    {"u8", 'u', 1},
    {"u16", 'u', 2},
    {"u32", 'u', 4},
    {"u64", 'u', 8},
    {"f16", 'f', 2},
    {"bf16", 'V', 2},
    {"f32", 'f', 4},
    {"f64", 'f', 8},
    {"c64", 'c', 8},
    {"c128", 'c', 16},
});

const ElementType& requireType(std::string_view name) {
  const auto* found = std::ranges::find(kElementTypes, trim(name), &ElementType::name);
  if (found != kElementTypes.end()) return *found;
  std::string known;
  for (const ElementType& type : kElementTypes) known += fmt::format(" {}", type.name);
  fail("unknown type '{}'; choose one of:{}", name, known);
}

uint64_t parseIntegerBits(const ElementType& type, std::string_view text) {
  std::string_view digits = text;
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.remove_prefix(1);
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  const auto magnitude =
      parseInteger<uint64_t>(digits.substr(hexadecimal ? 2 : 0), hexadecimal ? 16 : 10);
  const bool isSigned = type.kind == 'i';
  const uint64_t most = lowBits(type.size * 8 - (isSigned ? 1 : 0));
  const uint64_t mostNegative = isSigned ? most + 1 : 0;
  if (!magnitude || *magnitude > (negative ? mostNegative : most)) {
    fail("'{}' is not a whole number from {}{} to {}", text, isSigned ? "-" : "", mostNegative,
         most);
  }
  return negative ? 0 - *magnitude : *magnitude;
}

template <class Float>
Float parseFloat(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Float value{};
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  if (error != std::errc() || stop != end) fail("'{}' is not a number that fits the type", text);
  return value;
}

/// Rounds once, to the nearest.
uint16_t parseBfloat(std::string_view text) {
  constexpr int kDigits = 8;
  const auto wide = parseFloat<double>(text);
  const int exponent = std::isfinite(wide) ? std::max(std::ilogb(wide), -126) + 1 - kDigits : 0;
  const auto rounded =
      static_cast<float>(std::ldexp(std::nearbyint(std::ldexp(wide, -exponent)), exponent));
  if (std::isinf(rounded) && !std::isinf(wide)) fail("'{}' is too large for bf16", text);
  return std::bit_cast<uint32_t>(rounded) >> 16;
}

uint64_t parseBits(const ElementType& type, std::string_view text) {
  if (type.kind == 'i' || type.kind == 'u') return parseIntegerBits(type, text);
  if (type.kind == 'c') fail("write a complex number as its two parts, as in f32=1,f32=0");
  if (type.kind == 'b') {
    if (text != "true" && text != "false" && text != "1" && text != "0")
      fail("'{}' is neither true nor false", text);
    return text == "true" || text == "1" ? 1 : 0;
  }
  if (type.kind == 'V') return parseBfloat(text);
  if (type.size == 8) return std::bit_cast<uint64_t>(parseFloat<double>(text));
  if (type.size == 4) return std::bit_cast<uint32_t>(parseFloat<float>(text));
  const auto wide = parseFloat<double>(text);
  const auto half = static_cast<_Float16>(wide);
  if (std::isinf(static_cast<float>(half)) && !std::isinf(wide))
    fail("'{}' is too large for f16", text);
  return std::bit_cast<uint16_t>(half);
}

std::string formatElement(char kind, unsigned size, const std::byte* data) {
  if (kind == 'c') {
    return fmt::format("({},{})", formatElement('f', size / 2, data),
                       formatElement('f', size / 2, data + size / 2));
  }
  uint64_t bits = 0;
  std::memcpy(&bits, data, size);
  if (kind == 'b') return bits != 0 ? "true" : "false";
  if (kind == 'i') return std::to_string(signExtend(bits, size * 8));
  if (kind == 'u') return std::to_string(bits);
  if (kind == 'V')
    return fmt::format("{:.4}", std::bit_cast<float>(static_cast<uint32_t>(bits) << 16));
  if (size == 8) return fmt::format("{}", std::bit_cast<double>(bits));
  if (size == 4) return fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)));
  return fmt::format("{:.5}",
                     static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits))));
}

}  // namespace

std::span<const ElementType> allElementTypes() { return kElementTypes; }

size_t sizeInBytes(const ElementType& type, std::span<const uint64_t> shape) {
  constexpr size_t kMostDimensions = 64;  // As in NumPy.
  constexpr uint64_t kAddressSpace = uint64_t{1} << 47;
  if (shape.size() > kMostDimensions) fail("the array has over {} dimensions", kMostDimensions);
  uint64_t size = type.size;
  for (const uint64_t extent : shape) {
    if (__builtin_mul_overflow(size, extent, &size) || size > kAddressSpace)
      fail("the array is too large");
  }
  return size;
}

Scalar parseValue(std::string_view text) {
  Scalar scalar;
  std::vector<std::byte>& bytes = scalar.bytes;
  unsigned alignment = 1;
  for (const std::string_view field : split(text, ',')) {
    const size_t equals = field.find('=');
    if (equals == std::string_view::npos) fail("'{}' is not of the form TYPE=VALUE", field);
    const ElementType& type = requireType(field.substr(0, equals));
    const uint64_t bits = parseBits(type, trim(field.substr(equals + 1)));
    const size_t offset = alignUp(bytes.size(), type.size);
    bytes.resize(offset + type.size);
    std::memcpy(bytes.data() + offset, &bits, type.size);
    alignment = std::max(alignment, type.size);
    scalar.fields.push_back(type);
  }
  bytes.resize(alignUp(bytes.size(), alignment));
  return scalar;
}

Array parseArrayType(std::string_view text) {
  const size_t open = text.find('[');
  if (open == std::string_view::npos || !text.ends_with(']')) fail("expected TYPE[COUNT]");
  Array array{.type = requireType(text.substr(0, open))};
  for (const std::string_view part : split(text.substr(open + 1, text.size() - open - 2), ',')) {
    const std::optional<uint64_t> extent = parseInteger<uint64_t>(trim(part));
    if (!extent) fail("'{}' is not a number of elements", part);
    array.shape.push_back(*extent);
  }
  sizeInBytes(array.type, array.shape);
  return array;
}

std::string summarize(const Array& array) {
  constexpr size_t kShownAtEachEnd = 8;
  std::vector<std::string> extents(array.shape.size());
  std::ranges::transform(array.shape, extents.begin(),
                         [](uint64_t n) { return std::to_string(n); });
  std::string text = fmt::format("{}[{}] =", array.type.name, join(extents, ","));
  const size_t count = array.bytes.size() / array.type.size;
  for (size_t index = 0; index < count; ++index) {
    if (index == kShownAtEachEnd && count > 2 * kShownAtEachEnd) {
      text += " ...";
      index = count - kShownAtEachEnd;
    }
    text += " " +
            formatElement(array.type.kind, array.type.size, &array.bytes[index * array.type.size]);
  }
  return text;
}

std::string encodeCsv(const Array& array) {
  const ElementType& type = array.type;
  const bool isComplex = type.kind == 'c';
  const unsigned size = isComplex ? type.size / 2 : type.size;
  const uint64_t rowBytes = type.size * (array.shape.size() < 2 ? 1 : array.shape.back());
  std::string text;
  for (size_t offset = 0; offset < array.bytes.size(); offset += size) {
    text += formatElement(isComplex ? 'f' : type.kind, size, &array.bytes[offset]);
    text += (offset + size) % rowBytes == 0 ? '\n' : ',';
  }
  return text;
}

}  // namespace lockstep::cli
