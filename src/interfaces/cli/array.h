// The values of a lone kernel's arguments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::cli {

struct ElementType {
  std::string_view name;  ///< On the command line, as in "f32".
  char kind;              ///< As NumPy has it: b(ool), i, u, f, c(omplex), or V for bf16.
  unsigned size;
};

std::span<const ElementType> allElementTypes();

/// Elements in row-major order, little-endian.
struct Array {
  ElementType type;
  std::vector<uint64_t> shape;
  std::vector<std::byte> bytes;
};

/// The size of an array's data. Fails if no memory could hold it.
size_t sizeInBytes(const ElementType& type, std::span<const uint64_t> shape);

struct Scalar {
  std::vector<ElementType> fields;
  std::vector<std::byte> bytes;
};

/// From "f32=2.5", or "i32=1,f32=2" for the fields of a structure.
Scalar parseValue(std::string_view text);

/// From "u32[64]" or "f32[4,16]". It has no bytes yet, since the device may refuse so many.
Array parseArrayType(std::string_view text);

/// As in "u32[64] = 0 1 2 ... 61 62 63".
std::string summarize(const Array& array);

/// A line for each row, whose length is the last extent; one column for a single dimension.
std::string encodeCsv(const Array& array);

}  // namespace lockstep::cli
