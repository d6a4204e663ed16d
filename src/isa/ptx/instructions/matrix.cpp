#include "isa/ptx/instructions/matrix.h"

#include <charconv>

namespace lockstep::ptx {

MatrixShape takeShape(Instruction& in, std::string_view choices) {
  const std::string_view word = in.require(choices);
  const auto after = [&](char letter) {
    unsigned extent = 0;
    std::from_chars(word.data() + word.find(letter) + 1, word.data() + word.size(), extent);
    return extent;
  };
  return {after('m'), after('n'), after('k')};
}

void gatherWarp(Instruction& in, Builder& b) {
  in.require("sync");
  in.accept("aligned");
  in.meet(b.b32(~0U), {});
}

std::string_view wmmaShapesFor(const DataType& type) {
  if (type.bits == 1) return "m8n8k128";
  if (type.bits == 4) return "m8n8k32";
  if (type.bits == 32) return "m16n16k8";
  return type.bits == 64 ? "m8n8k4" : "m16n16k16 m8n32k16 m32n8k16";
}

}  // namespace lockstep::ptx
