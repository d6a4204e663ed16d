// Follows uninitialised values through a block's registers.
//
// Few operations have events. At each event of a wave that holds such a value, the operations since
// the last event are replayed on the taints alone, so other waves pay nothing.
#pragma once

#include <unordered_map>
#include <vector>

#include "tools/check/scene.h"
#include "tools/check/uninitialized/taint.h"

namespace lockstep::check {

class RegisterTaints {
 public:
  explicit RegisterTaints(const Scene& scene) : scene_(scene), waves_(scene.waves) {}

  void beginBlock();

  /// The waves that need events from every watched operation.
  uint32_t taintedWaves() const { return taintedWaves_; }
  bool isTainted(unsigned wave) const { return (taintedWaves_ >> wave & 1) != 0; }

  /// Replays what led up to the event's operation.
  void catchUp(const engine::Event& event, const CheckSite& site);
  /// Applies that operation.
  void apply(const engine::Event& event, const CheckSite& site);

  Taint of(ir::Value value) const;
  /// Ignores a taint that has no bits.
  void taint(unsigned wave, ir::Value value, const LaneTaints& lanes);

 private:
  struct Wave {
    std::unordered_map<uint64_t, Taint> variables;  ///< By function and variable.
    /// By position: what lanes take along through a meeting, a call or a return.
    std::vector<Taint> carried;
  };

  struct Step {
    const ir::Operation& operation;
    uint32_t function;
    unsigned wave;
    uint64_t lanes;
    const engine::Event* event;  ///< Null if the values are not known.
  };

  void run(const Step& step);
  void runPure(const Step& step);
  void runAcrossLanes(const Step& step);
  void runProduct(const Step& step);
  void setVariable(const Step& step, uint32_t function, uint64_t variable, const Taint& taint,
                   uint64_t lanes);
  void carry(const Step& step, std::span<const ir::Value> values);
  void passArguments(const Step& step);
  void deliver(const Step& step);
  void endStretch(unsigned wave);

  const Scene& scene_;
  std::vector<Wave> waves_;
  std::unordered_map<uint32_t, Taint> values_;  ///< Of the lanes that are running.
  uint32_t taintedWaves_ = 0;
};

}  // namespace lockstep::check
