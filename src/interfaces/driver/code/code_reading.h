// Getting at the code in what a program hands over, and telling the program why that failed.
#pragma once

#include <map>

#include "interfaces/driver/api_error.h"
#include "isa/images/image.h"
#include "support/messages.h"

namespace lockstep::driver {

constexpr std::string_view kNameOfImage = "<device code>";

/// The options for NVIDIA's compiler. Only those about logs and registers mean anything here.
class Options {
 public:
  Options() = default;
  Options(unsigned count, const CUjit_option* names, void** values);

  /// For each thread; 0 if there is no limit.
  unsigned maxRegisters() const;
  void report(const char* error) const;

 private:
  void writeLog(CUjit_option buffer, CUjit_option size, const char* text) const;

  std::map<CUjit_option, void**> values_;
};

/// Runs a step that reads code. If that fails, the reason goes to standard error and to the log.
template <class Step>
auto reading(const Options& options, CUresult otherwise, Step step) {
  try {
    return step();
  } catch (const Error& error) {
    noteError(error);
    options.report(error.what());
    throw ApiError{otherwise};
  }
}

isa::Code codeAt(const void* image, const Options& options);
isa::Code codeIn(std::string_view image, const Options& options);
std::string contentsOf(const char* path, const Options& options);

}  // namespace lockstep::driver
