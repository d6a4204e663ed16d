// One frame of one thread: its variables, registers and memory.
#pragma once

#include "tools/debug/threads.h"

namespace lockstep::debug {

struct Frame {
  std::optional<Place> place;  ///< None before the call's first line.
  size_t call = 0;
};

/// The innermost comes first.
std::vector<Frame> framesOf(const Threads& threads, uint32_t thread);

struct NamedValue {
  std::string name;
  Value value;
  bool isParameter = false;
  bool mayBeFloat = false;  ///< For a register.
};

class ThreadScene final : public Scene {
 public:
  ThreadScene(const Threads& threads, uint32_t thread, unsigned frame = 0)
      : threads_(threads), thread_(thread), frame_(frame) {}

  Types& types() const override { return threads_.map.types; }
  std::optional<Value> lookUp(std::string_view name) const override;
  void read(uint64_t address, std::span<std::byte> bytes) const override;

  /// In the order of their declarations, without those that others hide.
  std::vector<NamedValue> variables() const;
  /// The active mask and the like first.
  std::vector<NamedValue> registers() const;

 private:
  /// Innermost first, until `visit` returns true.
  template <class Visit>
  void visitVariables(Visit visit) const;
  std::optional<Value> builtIn(std::string_view name) const;
  std::vector<NamedValue> rawParameters() const;
  Value word(uint64_t bits, uint64_t bytes = 4) const;

  const Threads& threads_;
  uint32_t thread_;
  unsigned frame_;
};

}  // namespace lockstep::debug
