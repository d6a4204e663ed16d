// Which registers hold a value that is still to be read.
#pragma once

#include <functional>
#include <span>

#include "isa/common/flow_graph.h"
#include "support/bits.h"

namespace lockstep::isa {

class RegisterSet {
 public:
  explicit RegisterSet(size_t registers) : words_(divideRoundingUp(registers, 64)) {}

  bool contains(uint32_t index) const { return (words_[index / 64] >> index % 64 & 1) != 0; }
  void insert(uint32_t index) { words_[index / 64] |= uint64_t{1} << index % 64; }
  void erase(uint32_t index) { words_[index / 64] &= ~(uint64_t{1} << index % 64); }

  void insertAll(const RegisterSet& other) {
    for (size_t word = 0; word < words_.size(); ++word) words_[word] |= other.words_[word];
  }

  void keepOnly(const RegisterSet& other) {
    for (size_t word = 0; word < words_.size(); ++word) words_[word] &= other.words_[word];
  }

  template <class Visit>
  void forEach(Visit visit) const {
    for (uint32_t word = 0; word < words_.size(); ++word) {
      forEachBit(words_[word], [&](unsigned bit) { visit(word * 64 + bit); });
    }
  }

  bool operator==(const RegisterSet&) const = default;

 private:
  std::vector<uint64_t> words_;
};

struct RegisterUse {
  Indices reads;
  Indices writes;
  bool conditional = false;  ///< The writes may not happen.
};

/// Calls `visit` with what is live before each instruction, and gives the same for each block.
std::vector<RegisterSet> findLiveRegisters(
    const FlowGraph& graph, std::span<const RegisterUse> uses, size_t registers,
    const std::function<void(uint32_t, const RegisterSet&)>& visit);

}  // namespace lockstep::isa
