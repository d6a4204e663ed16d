// The process that builds and runs what is being debugged.
#pragma once

#include "interfaces/cli/arguments.h"
#include "support/file_descriptor.h"
#include "support/files.h"

namespace lockstep::cli {

/// It ends with this object. For a program's only thread.
class Subject {
 public:
  enum class Streams : uint8_t {
    Shared,
    WithoutInput,
    Captured,  ///< And without input.
  };

  Subject(Arguments arguments, bool isChecked, Streams streams);
  ~Subject();
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;

  /// Each virtual GPU connects to it.
  int listener() const { return listener_.get(); }
  /// Its standard output and error, if they are captured. Reading does not block.
  std::array<FileDescriptor, 2>& outputs() { return outputs_; }
  /// For takeRecords().
  std::filesystem::path findings() const { return folder_.path() / ".debug/records"; }

  /// None while it runs.
  std::optional<int> status();

 private:
  TemporaryFolder folder_;
  FileDescriptor listener_;
  std::array<FileDescriptor, 2> outputs_;
  pid_t process_ = 0;
  std::optional<int> status_;
};

}  // namespace lockstep::cli
