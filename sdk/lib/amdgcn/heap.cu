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

INLINE Heap* findHeap() {
  auto* heap = reinterpret_cast<Heap*>(hiddenArgument<u64>(kHiddenHeap));
  return heap && heap->header.magic == kHeapMagic && heap->header.size >= sizeof(Heap) ? heap
                                                                                       : nullptr;
}

INLINE u64 inLowestLane(u64 value, u64 lanes) {
  int lane = __builtin_ctzll(lanes);
  return u64(u32(__builtin_amdgcn_readlane(value >> 32, lane))) << 32 |
         u32(__builtin_amdgcn_readlane(value, lane));
}

// A lane that waited for another of its own wave would wait for ever, so one works for them all.
template <class Work>
INLINE void inLowestLaneWithLock(Heap& heap, u64 lanes, Work work) {
  if (laneInWave() == u32(__builtin_ctzll(lanes))) {
    while (__scoped_atomic_exchange_n(&heap.lock, 1, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE)) {
      __builtin_amdgcn_s_sleep(1);
    }
    work();
    __scoped_atomic_fetch_sub(&heap.lock, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
  }
  __builtin_amdgcn_wave_barrier();
}

INLINE u64 lowerLanesOf(u64 lanes) {
  return __builtin_popcountll(lanes & ((u64(1) << laneInWave()) - 1));
}

// Lanes that want the same size share out one block. If there is none so large, each asks alone.
EXPORT void* malloc(size_t bytes) {
  Heap* heap = findHeap();
  if (!heap || bytes > heap->header.size) return nullptr;
  u64 size = sizeof(Block) + __builtin_align_up(bytes, kAlignment);
  Block* block = nullptr;
  bool together = true;
  for (u64 left = waveBallot(true); left;) {
    u64 each = inLowestLane(size, left);
    u64 group = left & (together ? waveBallot(size == each) : -left);
    u64 start = 0;
    inLowestLaneWithLock(
        *heap, group, [&] { start = u64(takeBlock(*heap, each * __builtin_popcountll(group))); });
    start = inLowestLane(start, group);
    if (start && group >> laneInWave() & 1)
      block = reinterpret_cast<Block*>(start + each * lowerLanesOf(group));
    if (start || !together) left &= ~group;
    together &= start != 0;
  }
  if (block) block->size = size;
  return block ? block + 1 : nullptr;
}

// Equal blocks that follow one another from lane to lane go back as one.
EXPORT void free(void* pointer) {
  Heap* heap = findHeap();
  if (!heap || !pointer) return;
  Block* block = static_cast<Block*>(pointer) - 1;
  u64 size = block->size;
  for (u64 left = waveBallot(true); left;) {
    u64 each = inLowestLane(size, left);
    u64 expected = inLowestLane(u64(block), left) + each * lowerLanesOf(left);
    u64 others = left & waveBallot(size != each || u64(block) != expected);
    u64 group = left & ((others & -others) - 1);
    inLowestLaneWithLock(*heap, group, [&] {
      block->size = each * __builtin_popcountll(group);
      returnBlock(*heap, block);
    });
    left &= ~group;
  }
}

}  // namespace __lockstep
