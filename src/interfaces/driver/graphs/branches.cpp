#include "interfaces/driver/graphs/branches.h"

#include <algorithm>

namespace lockstep::driver {
namespace {

/// No GPU runs more kernels at a time.
constexpr size_t kMostBranches = 128;

struct Plan {
  std::vector<Task> tasks;
  std::vector<size_t> branchOf;
  size_t branches = 0;
};

/// A task continues the branch of one that it follows, if nothing else has.
Plan planOf(std::vector<Task> tasks) {
  Plan plan;
  std::vector<bool> isContinued(tasks.size());
  for (const Task& task : tasks) {
    const auto earlier =
        std::ranges::find_if(task.after, [&](size_t index) { return !isContinued[index]; });
    if (earlier != task.after.end()) isContinued[*earlier] = true;
    plan.branchOf.push_back(earlier != task.after.end() ? plan.branchOf[*earlier]
                                                        : plan.branches++ % kMostBranches);
  }
  plan.branches = std::min(plan.branches, kMostBranches);
  plan.tasks = std::move(tasks);
  return plan;
}

void fork(const Plan& plan, const Stream& origin) {
  const device::JobPointer start = origin.enqueue(nullptr);
  std::vector<Stream> branches;
  branches.reserve(plan.branches);
  for (size_t index = 0; index < plan.branches; ++index) {
    branches
        .emplace_back(origin.context,
                      origin.context.work().createStream(engine::StreamKind::GraphBranch))
        .enqueue(nullptr, start);
  }
  std::vector<device::JobPointer> ends;
  for (size_t index = 0; index < plan.tasks.size(); ++index) {
    const Stream& branch = branches[plan.branchOf[index]];
    for (const size_t earlier : plan.tasks[index].after) {
      if (plan.branchOf[earlier] != plan.branchOf[index]) branch.enqueue(nullptr, ends[earlier]);
    }
    plan.tasks[index].step(branch);
    ends.push_back(branch.enqueue(nullptr));
  }
  for (const Stream& branch : branches) origin.enqueue(nullptr, branch.enqueue(nullptr));
  // Work of its own makes the origin hold back a program that launches faster than graphs end.
  origin.enqueueAction([] {});
}

}  // namespace

std::vector<Step> stepsFor(std::vector<Task> tasks) {
  Plan plan = planOf(std::move(tasks));
  if (plan.branches <= 1) return stepsInTurn(std::move(plan.tasks));
  return {[plan = std::move(plan)](const Stream& origin) { fork(plan, origin); }};
}

std::vector<Step> stepsInTurn(std::vector<Task> tasks) {
  std::vector<Step> steps;
  steps.reserve(tasks.size());
  for (Task& task : tasks) steps.push_back(std::move(task.step));
  return steps;
}

}  // namespace lockstep::driver
