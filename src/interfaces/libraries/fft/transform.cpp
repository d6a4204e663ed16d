#include "interfaces/libraries/fft/transform.h"

namespace lockstep::libraries::fft {
namespace {

int64_t volumeOf(const Sizes& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

/// The input or the output.
template <class Real>
class Side {
 public:
  Side(const Problem& problem, const std::optional<Layout>& given, bool isReal, bool isInPlace,
       uint64_t address)
      : used_(problem.storedSizes(isReal)), parts_(isReal ? 1 : 2), address_(address) {
    Sizes packed = used_;
    if (isReal && isInPlace) packed[2] = 2 * (packed[2] / 2 + 1);
    layout_ = given.value_or(Layout{packed, 1, volumeOf(packed)});
  }

  /// Calls `visit` with each element's place in memory, and in a whole array of `rowLength`
  /// columns.
  template <class Visit>
  void forEach(DeviceBytes& memory, int64_t batch, int64_t rowLength, ByteUse how,
               Visit visit) const {
    const int64_t step = layout_.stride * parts_;
    for (int64_t row = 0; row < used_[0] * used_[1]; ++row) {
      const int64_t start = (row / used_[1] * layout_.sizes[1] + row % used_[1]) * layout_.sizes[2];
      const uint64_t address =
          address_ + (batch * layout_.distance * parts_ + start * step) * sizeof(Real);
      const uint64_t bytes = ((used_[2] - 1) * step + parts_) * sizeof(Real);
      Real* const first = reinterpret_cast<Real*>(memory.locate(address, bytes, how));
      if (step == parts_) memory.tellTool(address, bytes, how);
      for (int64_t column = 0; column < used_[2]; ++column) {
        if (step != parts_)
          memory.tellTool(address + column * step * sizeof(Real), parts_ * sizeof(Real), how);
        visit(std::span(first + column * step, parts_), row * rowLength + column);
      }
    }
  }

 private:
  Sizes used_;
  int64_t parts_;
  uint64_t address_;
  Layout layout_;
};

}  // namespace

Sizes Problem::storedSizes(bool isReal) const {
  return {sizes[0], sizes[1],
          isReal || kind == Kind::ComplexToComplex ? sizes[2] : sizes[2] / 2 + 1};
}

/// Along the first two axes, only so many columns need it.
void Transform::transformAxis(std::span<Complex> values, size_t axis, int64_t columns) {
  const Sizes& sizes = problem_.sizes;
  const int64_t step = axis == 2 ? 1 : axis == 1 ? sizes[2] : sizes[1] * sizes[2];
  if (sizes[axis] == 1) return;
  for (int64_t outer = 0; outer < std::ssize(values); outer += step * sizes[axis]) {
    for (int64_t inner = 0; inner < step; ++inner) {
      if (inner % sizes[2] < columns) lines_[axis].transform(&values[outer + inner], step);
    }
  }
}

void Transform::transformAll(std::span<Complex> values) {
  const int64_t length = problem_.sizes[2];
  const int64_t columns = problem_.storedSizes(/*isReal=*/false)[2];
  const bool endsReal = problem_.kind == Kind::ComplexToReal;
  if (!endsReal) transformAxis(values, 2, length);
  transformAxis(values, 1, columns);
  transformAxis(values, 0, columns);
  if (!endsReal) return;
  for (int64_t row = 0; row < std::ssize(values); row += length) {
    for (int64_t column = columns; column < length; ++column)
      values[row + column] = std::conj(values[row + length - column]);
  }
  transformAxis(values, 2, length);
}

template <class Real>
void Transform::runAs(DeviceBytes& memory, uint64_t from, uint64_t to, bool isInverse) {
  const Side<Real> input(problem_, problem_.input, problem_.kind == Kind::RealToComplex, from == to,
                         from);
  const Side<Real> output(problem_, problem_.output, problem_.kind == Kind::ComplexToReal,
                          from == to, to);
  const int64_t volume = volumeOf(problem_.sizes);
  // In place, one array's result may lie where another's input does.
  const bool mayOverlap = from == to && (problem_.input || problem_.output);
  const int64_t together = mayOverlap ? problem_.batches : 1;
  std::vector<Complex> values(volume * together);
  // An inverse transform is a forward one between two conjugations.
  const double sign = isInverse ? -1 : 1;
  for (int64_t first = 0; first < problem_.batches; first += together) {
    for (int64_t batch = 0; batch < together; ++batch) {
      const std::span own = std::span(values).subspan(batch * volume, volume);
      input.forEach(memory, first + batch, problem_.sizes[2], ByteUse::Read,
                    [&](std::span<Real> parts, int64_t index) {
                      own[index] = {parts[0], parts.size() == 2 ? sign * parts[1] : 0};
                    });
      transformAll(own);
    }
    for (int64_t batch = 0; batch < together; ++batch) {
      output.forEach(memory, first + batch, problem_.sizes[2], ByteUse::Write,
                     [&](std::span<Real> parts, int64_t index) {
                       const Complex value = values[batch * volume + index];
                       parts[0] = value.real();
                       if (parts.size() == 2) parts[1] = sign * value.imag();
                     });
    }
  }
}

void Transform::run(DeviceBytes& memory, uint64_t from, uint64_t to, bool isInverse) {
  const std::scoped_lock lock(mutex_);
  while (lines_.size() < problem_.sizes.size()) lines_.emplace_back(problem_.sizes[lines_.size()]);
  problem_.isDouble ? runAs<double>(memory, from, to, isInverse)
                    : runAs<float>(memory, from, to, isInverse);
}

}  // namespace lockstep::libraries::fft
