// Formats text for a kernel's printf, however its instruction set passes the arguments.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lockstep {

class PrintfArguments {
 public:
  virtual ~PrintfArguments() = default;

  /// The bits of the next argument, which has 4 or 8 bytes.
  virtual uint64_t nextWord(unsigned bytes) = 0;
  /// The next argument, a string, of which no more than `limit` characters are wanted.
  virtual std::string nextString(size_t limit) = 0;
};

/// Follows C's printf. A specification that CUDA does not have, such as %n, is printed as it
/// stands.
std::string formatPrintf(std::string_view format, PrintfArguments& arguments);

}  // namespace lockstep
