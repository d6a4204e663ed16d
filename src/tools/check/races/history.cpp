#include "tools/check/races/history.h"

namespace lockstep::check {

static_assert(sizeof(Stamp) == 12);

void History::open(uint64_t page) {
  const uint64_t number = page / kDirectoryPages;
  Recent& recent = recent_[number % recent_.size()];
  if (recent.number != number) recent = {number, &directories_[number]};
  Layer*& first = (*recent.directory)[page % kDirectoryPages];
  if (first == nullptr) first = newLayer();
  openPage_ = page;
  openLayer_ = first;
}

History::Layer* History::newLayer() {
  if (unusedLayers_ == 0) {
    batches_.emplace_back();
    unusedLayers_ = kLayersPerBatch;
  }
  return &batches_.back()[kLayersPerBatch - unusedLayers_--];
}

void History::forget(uint64_t address, uint64_t bytes) {
  forEachWord(address, bytes, [&](uint64_t word, unsigned /*mask*/) {
    for (Layer* layer = &pageOf(word); layer != nullptr; layer = layer->next)
      layer->stamps[word % kPageWords] = {};
  });
}

}  // namespace lockstep::check
