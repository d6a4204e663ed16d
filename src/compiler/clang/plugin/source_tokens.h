// A source's tokens, from clang's lexer, for making small edits to it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::compiler {

using Tokens = std::span<const std::string_view>;

/// Views into `source`. Of the operators, only :: is one token, so that brackets can be counted.
std::vector<std::string_view> tokensOf(const std::string& source);

size_t offsetOf(std::string_view token, std::string_view source);
bool isOneOf(std::string_view token, std::initializer_list<std::string_view> words);

}  // namespace lockstep::compiler
