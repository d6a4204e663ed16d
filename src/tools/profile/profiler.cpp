#include "tools/profile/profiler.h"

#include <atomic>
#include <mutex>
#include <random>
#include <set>

#include "support/hash.h"
#include "support/kernel_names.h"
#include "tools/profile/counters.h"
#include "tools/profile/launch_recorder.h"
#include "tools/profile/progress.h"
#include "tools/profile/records.h"

namespace lockstep::profile {
namespace {

using Clock = Progress::Clock;

constexpr auto kBetweenSnapshots = std::chrono::seconds(1);

/// What all kernels of a device share.
class Session {
 public:
  Session(RecordSink sink, bool showsProgress) : progress(showsProgress), sink_(std::move(sink)) {
    std::random_device random;
    nextId_ = uint64_t{random()} << 32 | random();
  }

  uint64_t newId() { return nextId_++; }
  void send(const Record& record) const { sink_(toLine(record)); }

  std::string sendModule(std::string_view image) {
    std::string hash = hashOf(image);
    const std::scoped_lock lock(mutex_);
    if (sentModules_.insert(hash).second) send(ModuleRecord{hash, std::string(image)});
    return hash;
  }

  /// Launches that overlap each have caches of their own, and all start with them empty.
  std::unique_ptr<Workspace> borrowWorkspace(const Hardware& gpu) {
    auto spare = spareWorkspaces_.extract(&gpu);
    if (spare.empty()) return std::make_unique<Workspace>(gpu);
    spare.mapped()->caches.clear();
    spare.mapped()->global.clear();
    return std::move(spare.mapped());
  }

  void giveBack(const Hardware& gpu, std::unique_ptr<Workspace> workspace) {
    spareWorkspaces_.emplace(&gpu, std::move(workspace));
  }

  Progress progress;
  uint64_t launches = 0;

 private:
  RecordSink sink_;
  std::atomic<uint64_t> nextId_;
  std::mutex mutex_;
  std::set<std::string> sentModules_;
  std::multimap<const Hardware*, std::unique_ptr<Workspace>> spareWorkspaces_;
};

void appendCounts(std::vector<uint64_t>& counts, uint32_t instruction, const Counters& counters) {
  const auto words = std::bit_cast<WordsOf<Counters>>(counters);
  for (size_t word = 0; word < words.size(); ++word) {
    if (words[word] != 0) counts.insert(counts.end(), {instruction, word, words[word]});
  }
}

class KernelProfiler final : public engine::KernelObserver {
 public:
  KernelProfiler(Session& session, const engine::ObservedKernel& kernel)
      : session_(session),
        id_(session.newId()),
        name_(kernel.name),
        lanes_(kernel.program.lanes),
        gpu_(typicalHardware(kernel.target)),
        plan_(kernel.program),
        sampleCosts_(plan_.sites().size()) {
    KernelRecord record{.id = id_,
                        .name = kernel.info.name,
                        .displayName = kernel.name,
                        .target = std::string(kernel.target.name),
                        .moduleHash = session.sendModule(kernel.image),
                        .lanes = lanes_};
    for (const ListedInstruction& each : plan_.listing().instructions()) {
      record.instructions.push_back({each.position, each.text, each.source, each.facts.cost,
                                     std::string(each.facts.errorBound)});
    }
    for (const Stretch& each : plan_.stretches()) record.stretches.push_back(each.instructions);
    session.send(std::move(record));
  }

  engine::Watch watch(const ir::Function& /*function*/, const ir::BasicBlock& /*block*/,
                      const ir::Operation& operation) override {
    return plan_.watch(operation);
  }

  std::unique_ptr<engine::LaunchObserver> beginLaunch(const engine::Launch& launch) override {
    return std::make_unique<Launch>(*this, launch);
  }

 private:
  class Launch final : public engine::LaunchObserver {
   public:
    Launch(KernelProfiler& kernel, const engine::Launch& launch)
        : kernel_(kernel),
          session_(kernel.session_),
          launch_(launch),
          id_(session_.newId()),
          position_{kernel.name_, ++session_.launches, 0, launch.grid.volume(), Clock::now()},
          lastSnapshot_(position_.start),
          workspace_(session_.borrowWorkspace(kernel.gpu_)),
          recorder_(kernel.plan_, launch, kernel.lanes_, kernel.gpu_, *workspace_,
                    kernel.sampleCosts_, [this] { tick(); }) {}

    std::unique_ptr<engine::BlockObserver> observeRunner(
        const engine::BlockState& /*block*/) override {
      return recorder_.observeRunner();
    }

    void endLaunch() override {
      session_.progress.endLaunch();
      LaunchRecord record = describe();
      record.finished =
          recorder_.blocksDone() + launch_.control->cancelledBlocks == launch_.grid.volume();
      if (record.counts == kernel_.lastCounts_) {
        record.counts.clear();
      } else {
        kernel_.lastCounts_ = record.counts;
      }
      kernel_.sampleCosts_ = recorder_.tally().sampleCosts;
      session_.send(std::move(record));
      session_.giveBack(kernel_.gpu_, std::move(workspace_));
    }

   private:
    void tick() {
      const Clock::time_point now = Clock::now();
      position_.blocksDone = recorder_.blocksDone();
      session_.progress.update(position_, now);
      if (now - lastSnapshot_ < kBetweenSnapshots) return;
      lastSnapshot_ = now;
      LaunchRecord record = describe();
      record.running = true;
      session_.send(std::move(record));
    }

    LaunchRecord describe() const {
      const Tally& tally = recorder_.tally();
      const std::vector<uint32_t>& instructionOfSite = kernel_.plan_.sites();
      LaunchRecord record{.id = id_,
                          .kernel = kernel_.id_,
                          .grid = {launch_.grid.x, launch_.grid.y, launch_.grid.z},
                          .block = {launch_.block.x, launch_.block.y, launch_.block.z},
                          .sharedBytes = launch_.declaredSharedBytes,
                          .dynamicSharedBytes = launch_.dynamicSharedBytes,
                          .floatEvents = tally.floatEvents};
      for (const auto [runs, lanes] : tally.stretches) {
        record.counts.insert(record.counts.end(), {runs, lanes});
      }
      for (size_t site = 0; site < tally.sites.size(); ++site) {
        appendCounts(record.counts, instructionOfSite[site], tally.sites[site]);
      }
      for (const auto& [instruction, misses] : tally.instructionMisses) {
        appendCounts(record.counts, instruction, {.estimated = misses});
      }
      for (const auto& [site, sample] : tally.samples) {
        record.samples[instructionOfSite[site]] = sample;
      }
      return record;
    }

    KernelProfiler& kernel_;
    Session& session_;
    const engine::Launch& launch_;
    uint64_t id_;
    Progress::Position position_;
    Clock::time_point lastSnapshot_;
    std::unique_ptr<Workspace> workspace_;
    LaunchRecorder recorder_;
  };

  Session& session_;
  uint64_t id_;
  std::string name_;
  unsigned lanes_;
  const Hardware& gpu_;
  Plan plan_;
  std::vector<unsigned> sampleCosts_;
  std::vector<uint64_t> lastCounts_;
};

class Profiler final : public engine::DeviceObserver {
 public:
  Profiler(RecordSink sink, bool showsProgress, std::vector<std::string> kernels)
      : session_(std::move(sink), showsProgress), kernels_(std::move(kernels)) {}

  std::unique_ptr<engine::KernelObserver> observeKernel(
      const engine::ObservedKernel& kernel) override {
    if (!isChosen(kernels_, kernel.info.name)) return nullptr;
    return std::make_unique<KernelProfiler>(session_, kernel);
  }

 private:
  Session session_;
  std::vector<std::string> kernels_;
};

}  // namespace

std::unique_ptr<engine::DeviceObserver> makeProfiler(RecordSink sink, bool showsProgress,
                                                     std::vector<std::string> kernels) {
  return std::make_unique<Profiler>(std::move(sink), showsProgress, std::move(kernels));
}

}  // namespace lockstep::profile
