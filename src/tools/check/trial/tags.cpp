#include "tools/check/trial/tags.h"

#include <cstring>
#include "virtual_gpu/host/host.h"

// What takes or gives vectors here is always inlined.
#pragma clang diagnostic ignored "-Wpsabi"

namespace lockstep::check {
namespace {

constexpr unsigned kGranules = TagPage::kGranules;

constexpr Tag kThread = 1023;
constexpr Tag kOfWave =
    1 << 10;  ///< Other lanes of the thread's wave have made such an access too.
constexpr Tag kOfBlock = 1 << 11;  ///< Other waves have.
constexpr Tag kWho = kThread | kOfWave | kOfBlock;
constexpr Tag kAgain = 1 << 12;  ///< An earlier write since the barrier may have had another value.
constexpr unsigned kTimeShift = 13;
constexpr uint32_t kEndOfTime = (1 << (32 - kTimeShift)) - 1;

/// What a wave knows to be over without looking anything up.
struct Horizon {
  Tag barrier;  ///< All tags below it are.
  Tag sync;     ///< And these, if they are the wave's.
  Tag waveBits;

  // `Tags` is one tag or a vector of them. A truth has all of its bits set.

  template <class Tags>
  [[gnu::always_inline]] Tags areOfWave(const Tags& old, const Tags& own) const {
    return truth<Tags>(((old ^ own) & waveBits) == 0);
  }
  template <class Tags>
  [[gnu::always_inline]] Tags areOver(const Tags& old, const Tags& own) const {
    return truth<Tags>(old < barrier) | truth<Tags>(((old ^ own) & kWho) == 0) |
           (areOfWave(old, own) & truth<Tags>(old < sync));
  }
  bool isOver(Tag old, Tag own) const { return areOver(old, own) != 0; }
  template <class Tags>
  [[gnu::always_inline]] Tags joined(const Tags& old, const Tags& own) const {
    return own | (kOfBlock ^ (areOfWave(old, own) & (kOfWave | kOfBlock)));
  }
  /// For an `old` tag of the same role, which is over if the role is Writer.
  template <class Tags>
  [[gnu::always_inline]] Tags next(Role role, const Tags& old, const Tags& own) const {
    if (role == kWriter) return own | (truth<Tags>(old >= barrier) & kAgain);
    return own | (~areOver(old, own) & joined(old, own));
  }

  template <class Tags, class Comparison>
  [[gnu::always_inline]] static Tags truth(const Comparison& comparison) {
    if constexpr (std::is_same_v<Comparison, bool>) {
      return comparison ? ~Tag{0} : 0;
    } else {
      return __builtin_bit_cast(Tags, comparison);
    }
  }
};

/// Granules of one page, of which each lane in turn has 2^`laneBits`.
struct Stretch {
  unsigned index;
  unsigned count;
  unsigned skipped;  ///< Of the first lane's, on the page before.
  unsigned laneBits;
  Tag first;
};

/// Changes nothing, and gives false, unless all that conflicts is plainly over.
template <Role kRole, int kStep>
[[gnu::always_inline]] inline bool markIfOver(TagPage& page, const Stretch stretch,
                                              const Horizon horizon) {
  using Step = Tag __attribute__((ext_vector_type(kStep)));
  const auto forEachStep = [&](Role role, auto visit) __attribute__((always_inline)) {
    Tag* tags = &page.tags[role][stretch.index];
    Step at;
    for (int index = 0; index < kStep; ++index) at[index] = index;
    for (unsigned done = 0; done < stretch.count; done += kStep, at += kStep) {
      Step old;
      std::memcpy(&old, tags + done, sizeof old);
      const Step own = stretch.first + ((stretch.skipped + at) >> stretch.laneBits);
      visit(old, own, __builtin_bit_cast(Step, at < stretch.count), tags + done);
    }
  };
  // The tags of what this block has not claimed are all in its past.
  const uint64_t granules = lowBits(stretch.count) << stretch.index;
  Step doubts = 0;
  for (const Role other : {kReader, kUpdater, kWriter}) {
    if (!conflict(kRole, other) || (page.claim[other] & granules) == 0) continue;
    forEachStep(other, [&](const Step& old, const Step& own, const Step& inside, Tag*) {
      doubts |= inside & ~horizon.areOver(old, own);
    });
  }
  if (__builtin_reduce_or(doubts) != 0) return false;
  const bool isFirst = (page.claim[kRole] & granules) == 0;
  forEachStep(kRole, [&](const Step& old, const Step& own, const Step& inside, Tag* tags) {
    const Step next = (inside & (isFirst ? own : horizon.next(kRole, old, own))) | (~inside & old);
    std::memcpy(tags, &next, sizeof next);
  });
  page.claim[kRole] |= granules;
  return true;
}

LOCKSTEP_EACH_SIMD_LEVEL bool markStretchIfOver(Role role, TagPage& page, const Stretch& stretch,
                                                const Horizon& horizon) {
  constexpr int kStep = TagPage::kStep;
  return role == kWriter   ? markIfOver<kWriter, kStep>(page, stretch, horizon)
         : role == kReader ? markIfOver<kReader, kStep>(page, stretch, horizon)
                           : markIfOver<kUpdater, kStep>(page, stretch, horizon);
}

}  // namespace

/// One wave at one time.
class Tags::Marker {
 public:
  Marker(Tags& tags, unsigned wave)
      : tags_(tags),
        bits_(tags.granuleBits_),
        horizon_{tagOf(tags.ordering_.barrierTime() + 1),
                 tagOf(tags.ordering_.syncTimeOf(wave) + 1),
                 kOfBlock | (kThread & -tags.scene_.waveSize)},
        firstLane_(tagOf(tags.ordering_.now()) | tags.scene_.threadOf(wave, 0)) {}

  template <Role kRole>
  bool mark(const Access& access) {
    const unsigned bytes = access.bytes();
    const Spread& spread = access.spread;
    const bool isAligned = (spread.lowBits | bytes) % (1U << bits_) == 0;
    if (kRole == kWriter && !isAligned) return false;
    const bool hasLongRuns =
        isAligned && std::has_single_bit(bytes) &&
        (4 * std::popcount(spread.follows) >= 3 * std::popcount(access.lanes) ||
         bytes >> bits_ > 2);
    uint64_t left = access.lanes;
    if (hasLongRuns) {
      spread.forEachRun(access.lanes, [&](unsigned lane, unsigned count) {
        if (markRun(kRole, access.addresses[lane], bytes, lane, count))
          left &= ~(lowBits(count) << lane);
      });
    }
    // Of the lanes that read one place, the first and the last stand for all.
    const uint64_t inner = kRole != kWriter ? spread.repeats & spread.repeats >> 1 : 0;
    if (markLanesIfOver<kRole>(access, left & ~inner)) return true;
    return markLanes(access, kRole, left & ~(kRole == kWriter ? marked_ : 0));
  }

  bool prolong(unsigned lane, uint64_t address, unsigned bytes) {
    const Tag own = firstLane_ + lane;
    for (uint64_t granule = address >> bits_; granule << bits_ < address + bytes; ++granule) {
      auto& tags = pageOf(granule).tags;
      const unsigned index = granule % kGranules;
      if (!precedes(tags[kReader][index], kReader, own) ||
          !precedes(tags[kUpdater][index], kUpdater, own))
        return false;
      pageOf(granule).claim[kWriter] |= uint64_t{1} << index;
      Tag& writer = tags[kWriter][index];
      writer = (horizon_.isOver(writer, own) ? own : horizon_.joined(writer, own)) | kAgain;
    }
    return true;
  }

 private:
  Tag tagOf(uint32_t time) const { return std::max<int64_t>(tags_.epoch_ + time, 0) << kTimeShift; }

  TagPage& pageOf(uint64_t granule) {
    if (page_ == nullptr || page_->number != granule / kGranules)
      page_ = &tags_.pages_.at(granule / kGranules);
    return *page_;
  }

  /// If it gives false, it may have marked a part. To do that again can only raise doubts.
  bool markRun(Role role, uint64_t address, unsigned bytes, unsigned lane, unsigned lanes) {
    const uint64_t first = address >> bits_;
    const unsigned laneBits = std::countr_zero(bytes) - bits_;
    for (unsigned done = 0, all = lanes << laneBits; done < all;) {
      const unsigned index = (first + done) % kGranules;
      const Stretch stretch{index, std::min(all - done, kGranules - index), done, laneBits,
                            firstLane_ + lane};
      if (!markStretchIfOver(role, pageOf(first + done), stretch, horizon_)) return false;
      done += stretch.count;
    }
    return true;
  }

  template <Role kRole>
  bool markLanesIfOver(const Access& access, uint64_t lanes) {
    const unsigned bytes = access.bytes();
    for (; lanes != 0; lanes &= lanes - 1) {
      const unsigned lane = std::countr_zero(lanes);
      const uint64_t address = access.addresses[lane];
      for (uint64_t granule = address >> bits_; granule << bits_ < address + bytes; ++granule) {
        const Stretch one{static_cast<unsigned>(granule % kGranules), 1, 0, 0, firstLane_ + lane};
        if (!markIfOver<kRole, 1>(pageOf(granule), one, horizon_)) return false;
      }
      marked_ |= lanes & -lanes;
    }
    return true;
  }

  bool markLanes(const Access& access, Role role, uint64_t lanes) {
    for (; lanes != 0; lanes &= lanes - 1) {
      const unsigned lane = std::countr_zero(lanes);
      const uint64_t address = access.addresses[lane];
      for (uint64_t granule = address >> bits_; granule << bits_ < address + access.bytes();
           ++granule) {
        if (!markGranule(access, role, lane, granule)) return false;
      }
    }
    return true;
  }

  bool markGranule(const Access& access, Role role, unsigned lane, uint64_t granule) {
    TagPage& page = pageOf(granule);
    const unsigned index = granule % kGranules;
    const Tag own = firstLane_ + lane;
    for (const Role other : {kReader, kUpdater, kWriter}) {
      if (other != role && !precedes(page.tags[other][index], other, own)) return false;
    }
    page.claim[role] |= uint64_t{1} << index;
    Tag& tag = page.tags[role][index];
    if (role != kWriter || precedes(tag, role, own)) {
      tag = horizon_.next(role, tag, own);
      return true;
    }
    if ((tag & kAgain) != 0 ||
        !storesSameValue(access, lane, granule, (tag & kThread) - (firstLane_ & kThread)))
      return false;
    tag = horizon_.joined(tag, own);
    return true;
  }

  bool storesSameValue(const Access& access, unsigned lane, uint64_t granule,
                       unsigned other) const {
    const unsigned size = 1U << bits_;
    for (unsigned offset = 0; offset < size; offset += 4) {
      if (!access.storesSameValue(lane, (granule << bits_) + offset, std::min(size, 4U), other))
        return false;
    }
    return true;
  }

  bool precedes(Tag old, Role role, Tag own) const {
    if (horizon_.isOver(old, own)) return true;
    const Scene& scene = tags_.scene_;
    const unsigned threads = (old & kOfBlock) != 0  ? scene.threads
                             : (old & kOfWave) != 0 ? scene.waveSize
                                                    : 1;
    const unsigned first = (old & kOfBlock) != 0 ? 0 : old & kThread & -threads;
    Stamp stamp{.block = static_cast<uint32_t>(scene.block),
                .time = static_cast<uint32_t>((old >> kTimeShift) - tags_.epoch_),
                .kind = role == kReader ? AccessKind::Read : AccessKind::Write};
    for (unsigned thread = first; thread < std::min(first + threads, scene.threads); ++thread) {
      stamp.thread = thread;
      if (!tags_.ordering_.precedes(stamp, own & kThread)) return false;
    }
    return true;
  }

  Tags& tags_;
  unsigned bits_;
  Horizon horizon_;
  Tag firstLane_;
  TagPage* page_ = nullptr;
  uint64_t marked_ = 0;
};

Tags::Tags(const Scene& scene, Ordering& ordering, ir::Space space)
    : scene_(scene),
      ordering_(ordering),
      granuleBits_(std::countr_zero(scene.kernel.plan.granuleOf(space))) {}

void Tags::beginBlock() {
  epoch_ = latest_;
  pages_.clear();
}

bool Tags::keepTimeInRange() {
  if (epoch_ + ordering_.now() >= kEndOfTime) [[unlikely]] {
    const int64_t past = epoch_ + ordering_.barrierTime();
    if (ordering_.now() - ordering_.barrierTime() >= kEndOfTime / 2) return false;
    for (TagPage* page : pages_.all()) {
      for (auto& tags : page->tags) {
        for (Tag& tag : tags) tag = std::max<int64_t>(tag - (past << kTimeShift), 0);
      }
    }
    epoch_ -= past;
  }
  latest_ = epoch_ + ordering_.now();
  return true;
}

bool Tags::mark(const Access& access, Role role) {
  if (!keepTimeInRange()) return false;
  Marker marker(*this, access.event.wave);
  return role == kWriter   ? marker.mark<kWriter>(access)
         : role == kReader ? marker.mark<kReader>(access)
                           : marker.mark<kUpdater>(access);
}

bool Tags::prolong(unsigned thread, uint64_t address, unsigned bytes) {
  return keepTimeInRange() &&
         Marker(*this, thread / scene_.waveSize).prolong(thread % scene_.waveSize, address, bytes);
}

bool Tags::hasWritten(uint64_t address, uint64_t bytes) const {
  const uint64_t begin = address >> granuleBits_;
  const uint64_t end = ((address + bytes - 1) >> granuleBits_) + 1;
  for (uint64_t start = begin & -uint64_t{kGranules}; start < end; start += kGranules) {
    const TagPage* page = pages_.find(start / kGranules);
    if (page == nullptr || (ByteSet::maskIn(start, begin, end) & ~page->claim[kWriter]) != 0)
      return false;
  }
  return true;
}

}  // namespace lockstep::check
