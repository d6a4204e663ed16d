// What texture and surface instructions share: their operand, and the descriptor that it names.
#pragma once

#include <array>
#include <cstddef>

#include "isa/ptx/instruction.h"
#include "support/texture_descriptor.h"

namespace lockstep::ptx {

/// A value that lasts through all the blocks of one statement.
class Kept {
 public:
  Kept(Instruction& in, Value value)
      : b_(&in.lifter().builder()), variable_(in.lifter().scratchVariable(value.type)) {
    set(value);
  }

  Value operator*() const { return b_->get(variable_); }
  void set(Value value) const { b_->set(variable_, value); }

 private:
  Builder* b_;
  ir::Variable variable_;
};

struct Geometry {
  unsigned axes = 1;  ///< Of one layer, or of one face of a cube.
  bool isLayered = false;
  bool isCube = false;
};

Geometry takeGeometry(Instruction& in, std::string_view choices);

/// The first `count` elements of a vector that may be padded, or a lone operand.
std::span<const Operand> leadingElements(Instruction& in, const Operand& vector, size_t count);

/// An operand of the form [object, coordinates], and the object's descriptor.
class Image {
 public:
  Image(Instruction& in, size_t operand);

  /// The layer comes first, if there is one.
  std::span<const Operand> coordinates(const Geometry& geometry) const;

  /// One of the words that come before the border colour, by its offset.
  Value word(size_t offset) const { return *words_[offset / 4]; }
  std::vector<Value> border() const;
  Value hasChannels(ChannelKind kind) const;
  Value channelCount() const;

  /// Chooses the level that the functions below speak of.
  void selectLevel(Value level);
  Value size(unsigned axis) const { return *level_[2 + axis]; }
  Value addressOf(Value byteInRow, Value row, Value slice) const;

 private:
  Instruction& in_;
  Builder& b_;
  const Operand& operand_;
  Kept descriptor_;
  std::vector<Kept> words_;
  std::vector<Kept> level_;  ///< The members of TextureLevel.
};

/// As Image::word takes it.
#define LOCKSTEP_WORD(member) offsetof(TextureDescriptor, member)

/// The queries that txq and suq have in common. Takes the modifier; none if there is no such one.
std::optional<Value> queryImage(Instruction& in, Image& image, Value level);

}  // namespace lockstep::ptx
