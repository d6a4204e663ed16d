// A load of memory that was never written taints its result. The load is reported when the taint
// decides a branch or an address, is printed, or reaches global memory after arithmetic.
#pragma once

#include <map>

#include "tools/check/memory/bounds.h"
#include "tools/check/uninitialized/register_taints.h"

namespace lockstep::check {

/// The loads whose values have been copied to memory, in any kernel.
class TaintSources {
 public:
  using Key = std::pair<uint64_t, uint32_t>;  ///< The kernel and the origin.

  /// 0 once there is no room for more.
  template <class Describe>
  unsigned add(Key key, Describe describe) {
    if (const auto found = numbers_.find(key); found != numbers_.end()) return found->second;
    if (records_.size() + 1 == size_t{1} << Definedness::kSourceBits) return 0;
    records_.push_back(describe());
    return numbers_[key] = records_.size();
  }

  const FindingRecord& operator[](unsigned number) const { return records_[number - 1]; }

 private:
  std::map<Key, unsigned> numbers_;
  std::vector<FindingRecord> records_;
};

class Uninitialized {
 public:
  Uninitialized(const Scene& scene, Bounds& bounds, TaintSources& sources);

  void beginBlock();

  uint32_t taintedWaves() const { return registers_.taintedWaves(); }

  /// For every event, first.
  void visit(const engine::Event& event, const CheckSite& site) {
    if (registers_.isTainted(event.wave)) visitTainted(event, site);
  }
  void checkAddress(const engine::Event& event);
  void access(const Access& access);
  bool storesTaint(const Access& access) const;
  void checkPrinted(const engine::Event& event);

  /// Each of `lanes` gets the result of a shuffle from a lane that takes no part in it.
  void shuffleFromAbsent(const engine::Event& event, uint64_t lanes);

  void undefineLocal(unsigned thread, uint32_t offset, uint32_t bytes);
  void defineLocalMemory(unsigned wave);

 private:
  /// A lane's bytes in the shadow memory.
  struct Shadow {
    Definedness* memory = nullptr;
    uint64_t offset = 0;
  };

  void visitTainted(const engine::Event& event, const CheckSite& site);
  Shadow shadowOf(const Access& access, unsigned lane);
  LaneTaint read(Shadow shadow, unsigned bytes) const;
  LaneTaint readAt(const Access& access, unsigned lane, unsigned offset, unsigned bytes);
  /// Quick, and false where the lanes must be asked one by one.
  bool isPlainlyDefined(const Access& access);
  void load(const Access& access);
  void store(const Access& access);
  void storeTaint(const Access& access, unsigned lane, unsigned offset, const LaneTaint& taint);
  void update(const Access& access);
  void requireOperand(const engine::Event& event, size_t index, uint64_t lanes, const char* use);
  FindingRecord describe(const LaneTaint& taint) const;
  void report(const LaneTaint& taint, const engine::Event& event, unsigned lane, const char* use);

  const Scene& scene_;
  Bounds& bounds_;
  TaintSources& sources_;
  RegisterTaints registers_;
  Definedness local_;  ///< By thread.
  uint64_t tokens_ = 0;
  /// By offset in `local_`: unoptimised code keeps every value on the stack.
  std::unordered_map<uint64_t, uint32_t> stackTokens_;
};

}  // namespace lockstep::check
