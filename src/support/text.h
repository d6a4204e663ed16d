// Small operations on strings.
#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Whether `word` is one of the `choices`.
bool isAmong(std::string_view word, std::string_view choices, char separator = ' ');

/// Without white space at either end.
std::string_view trim(std::string_view text);

/// Without a leading UTF-8 byte order mark.
std::string_view withoutByteOrderMark(std::string_view text);

/// Every piece between separators, empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(std::span<const std::string> pieces, std::string_view separator);

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to);

/// The candidate that the fewest edits turn `word` into; empty if there are no candidates.
std::string_view nearest(std::string_view word, std::span<const std::string> candidates);

/// The number of characters to insert, delete or replace to turn one text into the other.
size_t editDistance(std::string_view from, std::string_view to);

/// Empty unless all of the text is an integer that fits the type.
template <class Integer>
std::optional<Integer> parseInteger(std::string_view text, int base = 10) {
  Integer value{};
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value, base);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

}  // namespace lockstep
