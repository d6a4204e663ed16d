#include "tools/check/memory/heap_calls.h"

namespace lockstep::check {

void HeapCalls::allocated(uint32_t origin, unsigned thread, uint64_t address, uint64_t size) {
  Region* heap = address != 0 ? bounds_.regionAt(address) : nullptr;
  if (heap == nullptr || !heap->isHeap || !heap->allocation.contains(address, size)) return;
  std::map<uint64_t, HeapBlock>& blocks = heap->heapBlocks;
  auto first = blocks.lower_bound(address);
  if (first != blocks.begin() && std::prev(first)->first + std::prev(first)->second.size > address)
    --first;
  blocks.erase(first, blocks.lower_bound(address + size));
  blocks[address] = {size, scene_.place(origin, thread, "allocated here"), std::nullopt};
  heap->contents->undefine(address - heap->allocation.address, size);
  history_.forget(address, size);
}

void HeapCalls::freeing(uint32_t origin, unsigned thread, uint64_t address) {
  if (address == 0) return;
  if (Region* heap = bounds_.regionAt(address); heap != nullptr && heap->isHeap) {
    const auto block = heap->heapBlocks.find(address);
    if (block != heap->heapBlocks.end() && !block->second.freedAt) {
      block->second.freedAt = scene_.place(origin, thread, "freed here");
      return;
    }
    if (!bounds_.knowsHeap()) return;
  }
  const Diagnosis diagnosis = bounds_.locate(ir::Space::Global, address, 0);
  scene_.report({diagnosis.kind, origin, 0}, 1, [&] {
    FindingRecord record =
        scene_.finding("free of a pointer " + diagnosis.where, {scene_.place(origin, thread)});
    diagnosis.addHistory(record);
    return record;
  });
}

}  // namespace lockstep::check
