#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/messages.h"
#include "support/text.h"

namespace lockstep {

/// The 16 bytes of a virtual GPU's UUID.
inline std::string uuidOfDevice(unsigned slot) {
  std::string bytes = "lockstep virtual";
  bytes[0] = static_cast<char>(bytes[0] + slot);
  return bytes;
}

/// The same, as NVML and CUDA_VISIBLE_DEVICES spell it.
inline std::string uuidTextOfDevice(unsigned slot) {
  std::string text = "GPU";
  for (unsigned index = 0; const char byte : uuidOfDevice(slot)) {
    const bool startsGroup = index % 2 == 0 && index != 2 && index <= 10;
    text += fmt::format("{}{:02x}", startsGroup ? "-" : "", static_cast<unsigned char>(byte));
    ++index;
  }
  return text;
}

/// A device's slot is its bus. In "0000:01:00.0", the domain and the function may be left out, and
/// each number may have any count of zeros.
inline std::optional<unsigned> slotAtBusId(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() != 2 && parts.size() != 3) return std::nullopt;
  const auto isZero = [](std::string_view part) {
    return part.find_first_not_of("0.") == std::string_view::npos;
  };
  const std::string_view bus = parts[parts.size() - 2];
  unsigned slot = 0;
  const bool isNumber =
      !bus.empty() && std::from_chars(bus.begin(), bus.end(), slot, 16).ptr == bus.end();
  if (!isNumber || !isZero(parts.back()) || (parts.size() == 3 && !isZero(parts.front())))
    return std::nullopt;
  return slot;
}

/// Which of `count` devices a variable such as CUDA_VISIBLE_DEVICES leaves, in its order. A list
/// ends at its first entry that is no device.
inline std::vector<unsigned> visibleDevices(const char* variable, unsigned count) {
  const char* list = std::getenv(variable);
  std::vector<unsigned> slots;
  if (list == nullptr) {
    while (slots.size() < count) slots.push_back(slots.size());
    return slots;
  }
  const std::vector<std::string_view> entries = split(list, ',');
  for (const std::string_view entry : entries) {
    // Another UUID was chosen for the machine's real GPUs, and stands for the next one here.
    unsigned slot = parseInteger<unsigned>(trim(entry))
                        .value_or(trim(entry).starts_with("GPU-") ? slots.size() : count);
    for (unsigned each = 0; each < count && trim(entry).size() > 5; ++each) {
      if (uuidTextOfDevice(each).starts_with(trim(entry))) slot = each;
    }
    if (slot >= count || std::ranges::count(slots, slot) != 0) break;
    slots.push_back(slot);
  }
  // These two are how one asks for no GPU.
  if (slots.empty() && !trim(entries.front()).empty() && trim(entries.front()) != "-1") {
    note("{}={} leaves no device, since the virtual GPU is {}", variable, list,
         count == 1 ? "device 0" : fmt::format("devices 0 to {}", count - 1));
  }
  return slots;
}

}  // namespace lockstep
