// A file is a magic string, a version, the length of a header, the header, and the elements. The
// header is a Python dictionary: {'descr': '<u4', 'fortran_order': False, 'shape': (64,), }
#include "interfaces/cli/numpy.h"

#include <algorithm>
#include <cstring>

#include "support/bits.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kDataAlignment = 64;

/// Takes `count` bytes off the front of `file`.
std::string_view take(std::string_view& file, size_t count) {
  if (file.size() < count)
    fail("the file is cut short: {} more bytes were expected", count - file.size());
  const std::string_view taken = file.substr(0, count);
  file.remove_prefix(count);
  return taken;
}

/// The header, without spaces and with one kind of quote.
std::string takeHeader(std::string_view& file) {
  if (file.starts_with("PK"))
    fail("this is an archive of arrays; save one of them with numpy.save");
  if (!file.starts_with(kMagic)) fail("this is not a NumPy .npy file");
  take(file, kMagic.size());
  const unsigned version = static_cast<unsigned char>(take(file, 2).front());
  if (version < 1 || version > 3) fail("version {} of the .npy format is not known", version);
  const std::string_view lengthField = take(file, version == 1 ? 2 : 4);
  uint32_t length = 0;
  std::memcpy(&length, lengthField.data(), lengthField.size());
  return replaceAll(replaceAll(take(file, length), " ", ""), "\"", "'");
}

/// The header from the start of the key's value onwards.
std::string_view valueOf(std::string_view header, std::string_view key) {
  const std::string label = fmt::format("'{}':", key);
  const size_t at = header.find(label);
  if (at == std::string_view::npos) fail("the header has no '{}'", key);
  return header.substr(at + label.size());
}

std::string_view between(std::string_view value, char open, char close) {
  const size_t end = value.find(close, 1);
  if (!value.starts_with(open) || end == std::string_view::npos) fail("the header is damaged");
  return value.substr(1, end - 1);
}

ElementType parseType(std::string_view description) {
  const std::string_view code =
      description.substr(std::min(description.find_first_not_of("<>|="), description.size()));
  for (const ElementType& type : allElementTypes()) {
    if (code == fmt::format("{}{}", type.kind, type.size)) return type;
  }
  fail("elements of type '{}' are not supported; convert them to numbers with astype()",
       description);
}

std::vector<uint64_t> parseShape(std::string_view tuple) {
  std::vector<uint64_t> shape;
  for (std::string_view part : split(tuple, ',')) {
    // Python 2 marked long integers.
    if (part.ends_with('L')) part.remove_suffix(1);
    if (part.empty()) continue;
    const std::optional<uint64_t> extent = parseInteger<uint64_t>(part);
    if (!extent) fail("the shape ({}) is damaged", tuple);
    shape.push_back(*extent);
  }
  return shape;
}

void swapByteOrder(Array& array) {
  const unsigned width = array.type.kind == 'c' ? array.type.size / 2 : array.type.size;
  for (auto word = array.bytes.begin(); word != array.bytes.end(); word += width) {
    std::reverse(word, word + width);
  }
}

/// In column-major order the first index changes fastest.
void makeRowMajor(Array& array) {
  const size_t size = array.type.size;
  std::vector<std::byte> ordered(array.bytes.size());
  for (size_t from = 0; from < ordered.size() / size; ++from) {
    size_t to = 0;
    size_t rest = from;
    for (const uint64_t extent : array.shape) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&ordered[to * size], &array.bytes[from * size], size);
  }
  array.bytes = std::move(ordered);
}

}  // namespace

Array decodeNumpy(std::string_view file) {
  const std::string header = takeHeader(file);
  if (valueOf(header, "descr").starts_with('[')) {
    fail("structured arrays are not supported; save the bytes with view('u1')");
  }
  const std::string_view description = between(valueOf(header, "descr"), '\'', '\'');
  const std::string_view order = valueOf(header, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False")) fail("the header is damaged");

  Array array{.type = parseType(description),
              .shape = parseShape(between(valueOf(header, "shape"), '(', ')'))};
  const auto data = std::as_bytes(std::span(take(file, sizeInBytes(array.type, array.shape))));
  array.bytes.assign(data.begin(), data.end());
  if (description.starts_with('>')) swapByteOrder(array);
  if (order.starts_with("True")) makeRowMajor(array);
  return array;
}

std::string encodeNumpy(const Array& array) {
  std::string shape;
  for (const uint64_t extent : array.shape) shape += fmt::format("{}, ", extent);
  // Only a tuple of one keeps its last comma.
  if (!shape.empty()) shape.resize(shape.size() - (array.shape.size() == 1 ? 1 : 2));
  std::string header =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
                  array.type.size == 1 ? '|' : '<', array.type.kind, array.type.size, shape);
  std::string file = std::string(kMagic) + '\1' + '\0';
  const size_t headerStart = file.size() + sizeof(uint16_t);
  header.resize(alignUp(headerStart + header.size() + 1, kDataAlignment) - headerStart, ' ');
  header.back() = '\n';
  file += {static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)};
  file += header;
  return file.append(reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size());
}

}  // namespace lockstep::cli
