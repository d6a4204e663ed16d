// Linked into a program built with -rdc=true. Such a program has one module for all its sources,
// and clang leaves a table of their kernels and variables for this code to register.
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// LLVM's layout, and the flags that it uses.
struct Entry {
  uint64_t reserved;
  uint16_t version, kind;
  uint32_t flags;
  void* address;
  char* name;
  uint64_t size, alignment;
  void* pointer;
};
enum { kKindMask = 7, kManaged = 1, kExtern = 8, kConstant = 16 };

extern const struct Entry __start_llvm_offload_entries[]
    __attribute__((weak, visibility("hidden")));
extern const struct Entry __stop_llvm_offload_entries[] __attribute__((weak, visibility("hidden")));

void** __cudaRegisterFatBinary(const void*);
void __cudaRegisterFatBinaryEnd(void**);
void __cudaUnregisterFatBinary(void**);
void __cudaRegisterFunction(void**, void*, char*, char*, int, void*, void*, void*, void*, int*);
void __cudaRegisterVar(void**, void*, char*, char*, int, size_t, int, int);
void __hipRegisterManagedVar(void**, void*, void*, char*, size_t, unsigned);

// lockstep replaces the contents of this section with the module.
static const char kImage[] __attribute__((section(".lockstep.image"))) = "placeholder";

static const struct {
  uint32_t magic, version;
  const void *image, *unused;
} kWrapper = {0x466243b1, 1, kImage, NULL};

// Every relocatable object refers to this, so that a linker takes this object from an archive, and
// fails without it.
__attribute__((visibility("hidden"))) const char __lockstep_device_link = 0;

static void** handle;

static void unregisterModule(void) { __cudaUnregisterFatBinary(handle); }

// Before the program's own constructors, which may launch kernels.
__attribute__((constructor(101))) static void registerModule(void) {
  handle = __cudaRegisterFatBinary(&kWrapper);
  for (const struct Entry* entry = __start_llvm_offload_entries;
       entry != __stop_llvm_offload_entries; ++entry) {
    if (entry->size == 0) {
      __cudaRegisterFunction(handle, entry->address, entry->name, entry->name, -1, 0, 0, 0, 0, 0);
    } else if ((entry->flags & kKindMask) == kManaged) {
      __hipRegisterManagedVar(handle, entry->pointer, entry->address, entry->name, entry->size,
                              entry->alignment);
    } else {
      __cudaRegisterVar(handle, entry->address, entry->name, entry->name,
                        (entry->flags & kExtern) != 0, entry->size, (entry->flags & kConstant) != 0,
                        0);
    }
  }
  __cudaRegisterFatBinaryEnd(handle);
  atexit(unregisterModule);
}
