#pragma once

#include <future>
#include <vector>

#include "compiler/inputs.h"

namespace lockstep::compiler {

/// Calls `work` on all inputs at once. Of several failures, that of the earliest input is thrown.
template <class Work>
auto forEachInParallel(const std::vector<Input>& inputs, Work work) {
  using Result = decltype(work(inputs.front()));
  std::vector<std::future<Result>> pending;
  pending.reserve(inputs.size());
  for (const Input& input : inputs) {
    const auto when = pending.empty() ? std::launch::deferred : std::launch::async;
    pending.push_back(std::async(when, work, std::cref(input)));
  }
  std::vector<Result> results;
  results.reserve(inputs.size());
  for (std::future<Result>& result : pending) results.push_back(result.get());
  return results;
}

}  // namespace lockstep::compiler
