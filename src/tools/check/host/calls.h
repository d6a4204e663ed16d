// The findings about what the host does on its own: its calls of the API, and its accesses.
#pragma once

#include <map>
#include <mutex>
#include <thread>

#include "support/records.h"
#include "tools/check/memory/regions.h"
#include "virtual_gpu/engine/device_observer.h"

namespace lockstep::check {

/// Any thread may use it.
class HostCalls {
 public:
  HostCalls(const Regions& regions, RecordSink sink) : regions_(regions), sink_(std::move(sink)) {}

  void refusedAccess(uint64_t address, uint64_t bytes, bool writes, const HostStack& caller) const;
  void refusedFree(uint64_t address) const;
  void freedTwice(uint64_t address) const;
  void usedUndefined(uint64_t address, std::string_view user, const HostStack& caller) const;
  void refused(const engine::Refusal& refusal);
  void errorRead();
  /// Says nothing unless the address is that of memory which the host may not touch.
  void faulted(uint64_t address, bool writes, const std::function<HostStack()>& stack) const;
  void reportLeaks(const Region& region) const;

 private:
  static FindingRecord describe(const Diagnosis& diagnosis, std::string message,
                                const HostStack& caller);
  void report(const Diagnosis& diagnosis, std::string message,
              const HostStack& caller = HostStack::capture()) const;

  const Regions& regions_;
  RecordSink sink_;
  std::mutex mutex_;
  std::map<std::thread::id, std::string> unread_;  ///< The name of each thread's latest errors.
  std::atomic<bool> hasUnread_ = false;
};

}  // namespace lockstep::check
