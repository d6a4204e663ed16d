#pragma once

#include <span>
#include <string>
#include <string_view>

namespace lockstep {

/// `name` as the source spells it, if it is a mangled C++ name.
std::string demangle(const std::string& name);

/// A demangled name without its innermost template arguments, as far as that brings it to `most`
/// bytes.
std::string abbreviate(std::string_view name, size_t most = 160);

/// Whether `wanted` is this symbol, or its name with or without namespaces and arguments.
bool namesKernel(std::string_view wanted, const std::string& symbol);

/// Whether any of the names is this symbol's, or there are none.
bool isChosen(std::span<const std::string> wanted, const std::string& symbol);

/// "sum<int>(int*)" as "sum<int>".
std::string withoutParameters(std::string_view name);

/// The position of the one symbol that `wanted` names, as Module::launch describes. Fails with the
/// candidates otherwise.
size_t selectKernel(std::span<const std::string> symbols, std::string_view wanted);

}  // namespace lockstep
