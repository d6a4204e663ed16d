// new and delete for over-aligned types. clang's own <new> has the other device forms.
#pragma once

#include <new>

#include "libc.h"

#ifdef __cpp_aligned_new

// What malloc returned is kept just below the aligned address.
__device__ inline void* operator new(__SIZE_TYPE__ size, std::align_val_t alignment) {
  auto step = static_cast<__SIZE_TYPE__>(alignment);
  char* block = static_cast<char*>(malloc(size + step + sizeof(void*)));
  if (!block) return nullptr;
  void* aligned = __builtin_align_up(block + sizeof(void*), step);
  static_cast<void**>(aligned)[-1] = block;
  return aligned;
}
__device__ inline void* operator new[](__SIZE_TYPE__ size, std::align_val_t alignment) {
  return operator new(size, alignment);
}

__device__ inline void operator delete(void* pointer, std::align_val_t) noexcept {
  if (pointer) free(static_cast<void**>(pointer)[-1]);
}
__device__ inline void operator delete[](void* pointer, std::align_val_t alignment) noexcept {
  operator delete(pointer, alignment);
}
__device__ inline void operator delete(void* pointer, __SIZE_TYPE__,
                                       std::align_val_t alignment) noexcept {
  operator delete(pointer, alignment);
}
__device__ inline void operator delete[](void* pointer, __SIZE_TYPE__,
                                         std::align_val_t alignment) noexcept {
  operator delete(pointer, alignment);
}

#endif
