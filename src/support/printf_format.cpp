#include "support/printf_format.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <optional>

namespace lockstep {
namespace {

/// Widths and precisions are cut to this, so that a wild one cannot exhaust the host's memory.
constexpr int kLongestField = 1 << 20;

struct Specification {
  std::string flags;
  int width = 0;
  int precision = -1;  ///< Negative when there is none.
  std::string_view length;
  char conversion = '\0';
};

std::string_view takeAnyOf(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& text, char character) {
  if (!text.starts_with(character)) return false;
  text.remove_prefix(1);
  return true;
}

int takeNumber(std::string_view& text, PrintfArguments& arguments) {
  if (take(text, '*')) {
    return std::clamp(static_cast<int>(arguments.nextWord(4)), -kLongestField, kLongestField);
  }
  int number = 0;
  for (const char digit : takeAnyOf(text, "0123456789")) {
    number = std::min(number * 10 + (digit - '0'), kLongestField);
  }
  return number;
}

Specification takeSpecification(std::string_view& text, PrintfArguments& arguments) {
  Specification specification;
  specification.flags = takeAnyOf(text, "#0- +");
  specification.width = takeNumber(text, arguments);
  if (take(text, '.')) specification.precision = takeNumber(text, arguments);
  specification.length = takeAnyOf(text, "hlLjzt");
  if (!text.empty()) {
    specification.conversion = text.front();
    text.remove_prefix(1);
  }
  return specification;
}

template <class Value>
std::string print(const Specification& specification, std::string_view length, Value value) {
  const std::string format =
      "%" + specification.flags + "*.*" + std::string(length) + specification.conversion;
  const auto printTo = [&](char* buffer, size_t size) {
    return std::snprintf(buffer, size, format.c_str(), specification.width, specification.precision,
                         value);
  };
  std::string text(std::max(printTo(nullptr, 0), 0), '\0');
  printTo(text.data(), text.size() + 1);
  return text;
}

std::string printInteger(const Specification& specification, PrintfArguments& arguments) {
  if (specification.length.find_first_not_of('h') != std::string_view::npos) {
    return print(specification, "ll", static_cast<long long>(arguments.nextWord(8)));
  }
  return print(specification, specification.length.substr(0, 2),
               static_cast<int>(arguments.nextWord(4)));
}

std::optional<std::string> convert(const Specification& specification, PrintfArguments& arguments) {
  const auto isOneOf = [&](std::string_view conversions) {
    return conversions.find(specification.conversion) != std::string_view::npos;
  };
  if (isOneOf("%")) return "%";
  if (isOneOf("diouxX")) return printInteger(specification, arguments);
  if (isOneOf("c")) return print(specification, "", static_cast<int>(arguments.nextWord(4)));
  if (isOneOf("p")) return print(specification, "", std::bit_cast<void*>(arguments.nextWord(8)));
  if (isOneOf("eEfFgGaA")) {
    return print(specification, "", std::bit_cast<double>(arguments.nextWord(8)));
  }
  if (isOneOf("s")) {
    const int limit = specification.precision < 0 ? kLongestField : specification.precision;
    return print(specification, "", arguments.nextString(limit).c_str());
  }
  return std::nullopt;
}

}  // namespace

std::string formatPrintf(std::string_view format, PrintfArguments& arguments) {
  std::string text;
  for (size_t percent = 0; (percent = format.find('%')) != std::string_view::npos;) {
    text += format.substr(0, percent);
    const std::string_view start = format.substr(percent);
    format = start.substr(1);
    if (const auto converted = convert(takeSpecification(format, arguments), arguments)) {
      text += *converted;
    } else {
      text += start.substr(0, start.size() - format.size());
    }
  }
  return text += format;
}

}  // namespace lockstep
