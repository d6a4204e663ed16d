// Texture fetching as the CUDA programming guide defines it. All that the texture object decides is
// read from its descriptor when the kernel runs.
#pragma once

#include "isa/ptx/instructions/image.h"

namespace lockstep::ptx {

class Sampler {
 public:
  /// `offsets` is the operand that shifts the coordinates by whole texels, if there is one.
  Sampler(Instruction& in, Image& image, Geometry geometry, bool hasFloatCoordinates,
          const Operand* offsets);

  /// Adds one level's filtered value to the result. With a weight of 1 and no filter, the result
  /// is the texel's own bits.
  void accumulate(Value level, Value weight);

  /// Sets the result to one channel of the four texels that a linear filter would blend.
  void gather(unsigned channel);

  Value result(unsigned index) const { return *result_[index]; }

 private:
  struct Axis {
    Kept coordinate;
    Kept first;     ///< The lower of the two texels around the coordinate, or the nearest.
    Kept fraction;  ///< The weight of the upper one.
  };

  void locate(Value filters);
  /// Fetches the corner that has one bit for each axis.
  void fetch(Value corner);
  void loadTexel(Value address);
  void unpackChannels();

  Value addressMode(unsigned axis) const;
  Value hasMode(unsigned axis, AddressMode mode) const;
  Value wrapped(unsigned axis, Value index) const;

  Instruction& in_;
  Builder& b_;
  Image& image_;
  Geometry geometry_;
  bool hasFloatCoordinates_;
  const Operand* offsets_;
  Kept slice_;
  std::vector<Axis> axes_;
  std::vector<Kept> texel_;
  std::vector<Kept> result_;
};

}  // namespace lockstep::ptx
