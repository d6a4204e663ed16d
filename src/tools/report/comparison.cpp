#include "tools/report/comparison.h"

#include <algorithm>
#include <deque>
#include <filesystem>

#include "support/hash.h"
#include "support/kernel_names.h"
#include "support/text.h"
#include "tools/report/source_text.h"

namespace lockstep::report {
namespace {

/// Each step pairs what the earlier ones have left.
template <class Item>
class Pairing {
 public:
  Pairing(const std::vector<Item>& before, const std::vector<Item>& after)
      : before_(before), isTaken_(before.size()) {
    for (const Item& item : after) pairs_.push_back({nullptr, &item});
  }

  /// Items with one key are paired in their order. An empty key pairs nothing.
  template <class Key>
  void by(Key keyOf) {
    std::map<std::string, std::deque<size_t>> waiting;
    for (size_t index = 0; index < before_.size(); ++index) {
      if (!isTaken_[index]) waiting[keyOf(before_[index])].push_back(index);
    }
    waiting.erase("");
    for (Versions<Item>& pair : pairs_) {
      const auto found = pair.before == nullptr ? waiting.find(keyOf(*pair.after)) : waiting.end();
      if (found == waiting.end() || found->second.empty()) continue;
      take(pair, found->second.front());
      found->second.pop_front();
    }
  }

  /// Where as many lie between two pairs in both lists, those have been edited.
  void byNeighbours() {
    size_t old = 0;
    for (size_t first = 0; first < pairs_.size();) {
      size_t count = 0;
      size_t oldCount = 0;
      while (first + count < pairs_.size() && pairs_[first + count].before == nullptr) ++count;
      while (old + oldCount < before_.size() && !isTaken_[old + oldCount]) ++oldCount;
      for (size_t step = 0; count == oldCount && step < count; ++step)
        take(pairs_[first + step], old + step);
      first += count;
      if (first < pairs_.size()) old = pairs_[first++].before - before_.data() + 1;
    }
  }

  std::vector<Versions<Item>> finish() && {
    for (size_t index = 0; index < before_.size(); ++index) {
      if (!isTaken_[index]) pairs_.push_back({&before_[index]});
    }
    return std::move(pairs_);
  }

 private:
  void take(Versions<Item>& pair, size_t index) {
    pair.before = &before_[index];
    isTaken_[index] = true;
  }

  const std::vector<Item>& before_;
  std::vector<bool> isTaken_;
  std::vector<Versions<Item>> pairs_;
};

std::vector<Versions<ProfiledLine>> pairLines(const ProfiledKernel& before,
                                              const ProfiledKernel& after) {
  Pairing pairing(before.lines, after.lines);
  pairing.by([](const ProfiledLine& line) { return line.line == 0 ? "none" : line.sourceHash; });
  const auto hasTexts = [](const ProfiledKernel& kernel) {
    return !std::ranges::all_of(kernel.lines,
                                [](const ProfiledLine& line) { return line.sourceHash.empty(); });
  };
  if (!hasTexts(before) || !hasTexts(after)) {
    pairing.by([](const ProfiledLine& line) {
      return std::filesystem::path(line.file).filename().string() + ":" + std::to_string(line.line);
    });
  }
  pairing.byNeighbours();
  return std::move(pairing).finish();
}

}  // namespace

void hashSourceLines(Profile& profile) {
  constexpr size_t kDigits = 8;
  SourceText sources;
  for (ProfiledKernel& kernel : profile.kernels) {
    for (ProfiledLine& line : kernel.lines) {
      const std::string_view text = trim(sources.line({line.file, line.line}));
      if (!text.empty()) line.sourceHash = hashOf(text).substr(0, kDigits);
    }
  }
}

std::vector<KernelChange> compare(const Profile& before, const Profile& after) {
  Pairing pairing(before.kernels, after.kernels);
  pairing.by([](const ProfiledKernel& kernel) { return kernel.name; });
  pairing.by([](const ProfiledKernel& kernel) { return withoutParameters(kernel.displayName); });
  pairing.by([](const ProfiledKernel& kernel) {
    return kernel.displayName.substr(0, kernel.displayName.find_first_of("<("));
  });
  if (before.kernels.size() == 1 && after.kernels.size() == 1) pairing.byNeighbours();
  std::vector<KernelChange> changes;
  for (const Versions<ProfiledKernel>& pair : std::move(pairing).finish()) {
    KernelChange& change = changes.emplace_back(KernelChange{pair});
    if (pair.before != nullptr && pair.after != nullptr)
      change.lines = pairLines(*pair.before, *pair.after);
  }
  return changes;
}

}  // namespace lockstep::report
