#pragma once

#include "interfaces/driver/interprocess/files.h"
#include "interfaces/driver/memory/host_pages.h"
#include "interfaces/driver/streams/streams.h"

namespace lockstep::driver {

/// What all processes know of an event: how often it has been recorded, and how often reached.
class SharedEvent : public std::enable_shared_from_this<SharedEvent> {
 public:
  SharedEvent() : SharedEvent(makeSharedFile(sizeof(Counts))) {}
  explicit SharedEvent(FileDescriptor file)
      : file_(std::move(file)),
        page_(sizeof(Counts), PROT_READ | PROT_WRITE, MAP_SHARED, file_.get()) {}

  FileName name() const { return nameOf(file_.get()); }

  void recordIn(const Stream& stream);
  bool isReached() const { return counts().reached >= counts().recorded; }
  /// A command that waits for the latest record.
  std::unique_ptr<device::Command> makeWait(const device::Context& context);

 private:
  struct Counts {
    std::atomic<uint64_t> recorded;
    std::atomic<uint64_t> reached;
  };

  Counts& counts() const { return *reinterpret_cast<Counts*>(page_.address()); }

  FileDescriptor file_;
  HostPages page_;
};

}  // namespace lockstep::driver
