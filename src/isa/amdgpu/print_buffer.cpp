// A record from HIP's -mprintf-kind=buffered is a control word, the format or its hash, and the
// arguments, each in a multiple of 8 bytes. One from OpenCL is the number of a format, and the
// arguments in the sizes that the metadata gives. In both, strings are copied into the record.
#include "isa/amdgpu/print_buffer.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>
#include <numeric>

#include "support/bits.h"
#include "support/printf_format.h"

namespace lockstep::amdgpu {
namespace {

struct Header {
  uint32_t usedBytes = 0;
  uint32_t capacity = 0;
};

constexpr uint32_t kHashedFormat = 2;
constexpr unsigned kSizeShift = 2;

/// The device library reports a failed assertion as a record with this format.
constexpr std::string_view kAssertionFormat =
    "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n";

/// Past its end, it gives zeros and empty strings.
class Record : public PrintfArguments {
 public:
  /// Without `sizes`, the arguments are laid out for HIP.
  explicit Record(std::string_view bytes, std::span<const uint32_t> sizes = {})
      : rest_(bytes), sizes_(sizes) {}

  uint64_t nextWord(unsigned bytes) override {
    uint64_t word = 0;
    const size_t copied = take(sizeof word).copy(reinterpret_cast<char*>(&word), bytes);
    // OpenCL does not promote a float.
    if (copied == sizeof(float) && bytes == sizeof(double)) {
      return std::bit_cast<uint64_t>(double{std::bit_cast<float>(static_cast<uint32_t>(word))});
    }
    return word;
  }

  std::string nextString(size_t limit) override {
    const size_t length = std::min(rest_.find('\0'), rest_.size());
    return std::string(take(alignUp(length + 1, 8)).substr(0, std::min(length, limit)));
  }

 private:
  std::string_view take(size_t sizeForHip) {
    const std::string_view part = rest_.substr(0, sizes_.empty() ? sizeForHip : sizes_.front());
    rest_.remove_prefix(part.size());
    if (!sizes_.empty()) sizes_ = sizes_.subspan(1);
    return part;
  }

  std::string_view rest_;
  std::span<const uint32_t> sizes_;
};

/// Also takes the separator that follows it.
uint64_t takeNumber(std::string_view& text, int base = 10) {
  uint64_t number = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number, base).ptr;
  text.remove_prefix(std::min<size_t>(end - text.data() + 1, text.size()));
  return number;
}

std::string unescape(std::string_view text) {
  static constexpr std::pair<std::string_view, char> kEscapes[] = {
      {"\\a", '\a'}, {"\\b", '\b'}, {"\\f", '\f'}, {"\\n", '\n'},
      {"\\r", '\r'}, {"\\v", '\v'}, {"\\72", ':'}};
  std::string plain;
  while (!text.empty()) {
    const auto* escape = std::ranges::find_if(
        kEscapes, [&](const auto& each) { return text.starts_with(each.first); });
    const bool found = escape != std::end(kEscapes);
    plain += found ? escape->second : text.front();
    text.remove_prefix(found ? escape->first.size() : 1);
  }
  return plain;
}

/// The metadata's entries: "0:0:HASH,FORMAT" for HIP, "NUMBER:COUNT:SIZE:...:FORMAT" for OpenCL.
class Formats {
 public:
  explicit Formats(std::span<const std::string> entries) {
    for (std::string_view entry : entries) {
      const uint64_t number = takeNumber(entry);
      std::vector<uint32_t> sizes(std::min<uint64_t>(takeNumber(entry), entry.size()));
      for (uint32_t& size : sizes) size = takeNumber(entry);
      if (number == 0) {
        const uint64_t hash = takeNumber(entry, 16);
        byHash_[hash] = entry;
      } else {
        byNumber_[number] = {unescape(entry), std::move(sizes)};
      }
    }
  }

  /// Prints the record that starts with `word`, and gives the size of the rest of it, if it is
  /// whole.
  std::optional<size_t> print(uint32_t word, std::string_view rest, ir::PrintedText& text) {
    if (const auto found = byNumber_.find(word); found != byNumber_.end()) {
      const auto& [format, sizes] = found->second;
      const size_t size = std::accumulate(sizes.begin(), sizes.end(), size_t{0});
      if (size > rest.size()) return std::nullopt;
      Record record(rest.substr(0, size), sizes);
      text.output += formatPrintf(format, record);
      return size;
    }
    const size_t size = size_t{word >> kSizeShift} - sizeof word;
    if (size > rest.size()) return std::nullopt;
    Record record(rest.substr(0, size));
    const std::string format =
        (word & kHashedFormat) != 0 ? byHash_[record.nextWord(8)] : record.nextString(size);
    (format == kAssertionFormat ? text.failedAssertions : text.output) +=
        formatPrintf(format, record);
    return size;
  }

 private:
  std::map<uint64_t, std::string> byHash_;
  std::map<uint64_t, std::pair<std::string, std::vector<uint32_t>>> byNumber_;
};

}  // namespace

std::string formatRecord(std::string_view record) {
  Record arguments(record);
  const std::string format = arguments.nextString(record.size());
  return formatPrintf(format, arguments);
}

void startPrintBuffer(std::span<std::byte> buffer) {
  if (buffer.size() < sizeof(Header)) return;
  const Header header{.capacity = static_cast<uint32_t>(
                          std::min<size_t>(buffer.size() - sizeof(Header), INT32_MAX))};
  std::memcpy(buffer.data(), &header, sizeof header);
}

ir::PrintedText decodePrintBuffer(std::span<const std::string> formats,
                                  std::span<const std::byte> buffer) {
  Header header;
  if (buffer.size() < sizeof header) return {};
  std::memcpy(&header, buffer.data(), sizeof header);
  if (header.usedBytes == 0) return {};
  std::string_view records(reinterpret_cast<const char*>(buffer.data()), buffer.size());
  records = records.substr(sizeof header, header.usedBytes);

  Formats known(formats);
  ir::PrintedText text{.overflowed = header.usedBytes > header.capacity};
  for (uint32_t word = 0; records.size() >= sizeof word;) {
    std::memcpy(&word, records.data(), sizeof word);
    records.remove_prefix(sizeof word);
    records.remove_prefix(known.print(word, records, text).value_or(records.size()));
  }
  return text;
}

}  // namespace lockstep::amdgpu
