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
void __cudaRegisterManagedVar(void**, void*, char*, char*);
void __hipRegisterManagedVar(void**, void*, void*, char*, size_t, unsigned);

// lockstep replaces the contents of this section with the module.
static const char kImage[] __attribute__((section(".lockstep.image"))) = "placeholder";

static const struct {
  uint32_t magic, version;
  const void *image, *unused;
} kWrapper = {0x466243b1, 1, kImage, NULL};

// The runtime's handle for the module. Every relocatable object refers to it, so that a linker
// takes this object from an archive, and fails without it.
__attribute__((visibility("hidden"))) void** __lockstep_device_link;

static void unregisterModule(void) { __cudaUnregisterFatBinary(__lockstep_device_link); }

// Before the program's own constructors, which may launch kernels.
__attribute__((constructor(101))) static void registerModule(void) {
  void** handle = __lockstep_device_link = __cudaRegisterFatBinary(&kWrapper);
  for (const struct Entry* entry = __start_llvm_offload_entries;
       entry != __stop_llvm_offload_entries; ++entry) {
    if (entry->size == 0) {
      __cudaRegisterFunction(handle, entry->address, entry->name, entry->name, -1, 0, 0, 0, 0, 0);
    } else if ((entry->flags & kKindMask) == kManaged && entry->address == NULL) {
      // CUDA's has its initial value in the module, and HIP's on the host.
      __cudaRegisterManagedVar(handle, entry->pointer, entry->name, entry->name);
    } else if ((entry->flags & kKindMask) == kManaged) {
      // Each source that declares it has an entry.
      if (*(void**)entry->pointer != NULL) continue;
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
