// malloc and free: first fit over a list of free blocks in address order, behind one lock.
#include "../library.h"
#include "lockstep/device/target.h"

namespace __lockstep {

constexpr u64 kAlignment = 16;

// The user's bytes follow this.
struct Block {
  u64 size;  // With this header.
  Block* nextFree;
};

// Zeroes are its initial state: the space above `used` has never been handed out.
struct alignas(kAlignment) Heap {
  HeapHeader header;
  u64 used;
  Block* firstFree;
  u32 lock;
};

INLINE Block* after(void* start, u64 bytes) {
  return reinterpret_cast<Block*>(static_cast<char*>(start) + bytes);
}

INLINE Block* takeBlock(Heap& heap, u64 size) {
  for (Block** link = &heap.firstFree; Block* block = *link; link = &block->nextFree) {
    if (block->size < size) continue;
    if (block->size == size) {
      *link = block->nextFree;
      return block;
    }
    block->size -= size;
    return after(block, block->size);
  }
  if (size > heap.header.size - sizeof(Heap) - heap.used) return nullptr;
  heap.used += size;
  return after(&heap + 1, heap.used - size);
}

// Merges the block with its free neighbours, and with the unused space at the top.
INLINE void returnBlock(Heap& heap, Block* block) {
  Block** link = &heap.firstFree;
  while (*link && after(*link, (*link)->size) < block) link = &(*link)->nextFree;
  Block* next = *link;
  if (next && next < block) {
    next->size += block->size;
    block = next;
    next = block->nextFree;
  }
  if (after(block, block->size) == next) {
    block->size += next->size;
    next = next->nextFree;
  }
  block->nextFree = next;
  bool atTop = after(block, block->size) == after(&heap + 1, heap.used);
  if (atTop) heap.used -= block->size;
  *link = atTop ? nullptr : block;
}

// A lane that waited for another of its own wave would wait for ever, so they take turns.
template <class Work>
INLINE void withHeap(Work work) {
  auto* heap = reinterpret_cast<Heap*>(hiddenArgument<u64>(kHiddenHeap));
  if (!heap || heap->header.magic != kHeapMagic || heap->header.size < sizeof(Heap)) return;
  for (u64 lanes = waveBallot(true); lanes; lanes &= lanes - 1) {
    if (laneInWave() == u32(__builtin_ctzll(lanes))) {
      while (__scoped_atomic_exchange_n(&heap->lock, 1, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE)) {
        __builtin_amdgcn_s_sleep(1);
      }
      work(*heap);
      __scoped_atomic_fetch_sub(&heap->lock, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
    }
    __builtin_amdgcn_wave_barrier();
  }
}

EXPORT void* malloc(size_t bytes) {
  Block* block = nullptr;
  withHeap([&](Heap& heap) {
    if (bytes > heap.header.size) return;
    u64 size = sizeof(Block) + __builtin_align_up(bytes, kAlignment);
    block = takeBlock(heap, size);
    if (block) block->size = size;
  });
  return block ? block + 1 : nullptr;
}

EXPORT void free(void* pointer) {
  if (pointer) withHeap([&](Heap& heap) { returnBlock(heap, static_cast<Block*>(pointer) - 1); });
}

}  // namespace __lockstep
