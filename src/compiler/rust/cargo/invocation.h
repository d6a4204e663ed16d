#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/process.h"

namespace lockstep::compiler {

/// The arguments with which Cargo runs rustc. An option of -C is named as in "-Copt-level".
class RustcInvocation {
 public:
  explicit RustcInvocation(std::span<const std::string> words);

  bool has(std::string_view name) const;
  std::vector<std::string> valuesOf(std::string_view name) const;
  /// The last; empty if there is none.
  std::string valueOf(std::string_view name) const;

  /// `names` is a list with spaces.
  void remove(std::string_view names);
  void add(std::string name, std::string value);

  /// The name of the crate's files, without prefix and extension.
  std::string stem() const;
  Command words() const;

 private:
  struct Option {
    std::string name;
    std::optional<std::string> value;
  };
  std::vector<Option> options_;
};

}  // namespace lockstep::compiler
