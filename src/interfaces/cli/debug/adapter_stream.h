// The Debug Adapter Protocol's messages, on standard input and output.
#pragma once

#include "tools/debug/channel.h"

namespace lockstep::cli {

class AdapterStream {
 public:
  /// Whether receive() can answer from what has been read.
  bool hasInput() const { return !received_.empty(); }
  /// None at the input's end. Fails if the input is not of this protocol.
  std::optional<debug::Json> receive();
  /// Adds its "seq".
  void send(debug::Json message);

 private:
  bool readMore();

  std::string received_;
  unsigned sent_ = 0;
};

}  // namespace lockstep::cli
