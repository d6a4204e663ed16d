// A record from clang's -mprintf-kind=buffered is a control word, the format or its hash, and the
// arguments. Each of these after the first takes a multiple of 8 bytes, and strings are in place.
#include "rdna3/print_buffer.h"

#include <charconv>
#include <cstring>
#include <map>

#include "support/bits.h"
#include "support/printf_format.h"

namespace lockstep::rdna3 {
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
  explicit Record(std::string_view bytes) : rest_(bytes) {}

  uint64_t nextWord(unsigned bytes) override {
    uint64_t word = 0;
    take(sizeof word).copy(reinterpret_cast<char*>(&word), bytes);
    return word;
  }

  std::string nextString(size_t limit) override {
    const size_t length = std::min(rest_.find('\0'), rest_.size());
    return std::string(take(alignUp(length + 1, 8)).substr(0, std::min(length, limit)));
  }

 private:
  std::string_view take(size_t count) {
    const std::string_view part = rest_.substr(0, count);
    rest_.remove_prefix(part.size());
    return part;
  }

  std::string_view rest_;
};

/// An entry reads "0:0:HASH,FORMAT", with the hash in hexadecimal.
std::map<uint64_t, std::string_view> formatsByHash(std::span<const std::string> entries) {
  constexpr std::string_view kPrefix = "0:0:";
  std::map<uint64_t, std::string_view> formats;
  for (const std::string_view entry : entries) {
    const size_t comma = entry.find(',');
    if (!entry.starts_with(kPrefix) || comma == std::string_view::npos) continue;
    uint64_t hash = 0;
    std::from_chars(&entry[kPrefix.size()], &entry[comma], hash, 16);
    formats[hash] = entry.substr(comma + 1);
  }
  return formats;
}

}  // namespace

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

  std::map<uint64_t, std::string_view> hashed = formatsByHash(formats);
  ir::PrintedText text;
  for (uint32_t control = 0; records.size() >= sizeof control;) {
    std::memcpy(&control, records.data(), sizeof control);
    const size_t size = control >> kSizeShift;
    if (size < sizeof control || size > records.size()) break;
    Record record(records.substr(sizeof control, size - sizeof control));
    const std::string format = (control & kHashedFormat) != 0
                                   ? std::string(hashed[record.nextWord(8)])
                                   : record.nextString(size);
    (format == kAssertionFormat ? text.failedAssertions : text.output) +=
        formatPrintf(format, record);
    records.remove_prefix(size);
  }
  return text;
}

}  // namespace lockstep::rdna3
