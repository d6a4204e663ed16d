// ELF files that an API hands over without their length. This needs no library.
#pragma once

#include <elf.h>

#include <cstddef>
#include <string_view>

namespace lockstep {

bool isElf(std::string_view bytes);

/// Its e_machine; EM_NONE for any other image, or text.
unsigned elfMachineOf(std::string_view bytes);
unsigned elfMachineAt(const void* image);

size_t elfImageSize(const void* image);

}  // namespace lockstep
