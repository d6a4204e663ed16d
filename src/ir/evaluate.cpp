#include "ir/evaluate.h"

#include <algorithm>
#include <bit>

#include "ir/soft_float.h"
#include "support/bits.h"
#include "support/error.h"

namespace lockstep::ir {
namespace {

uint64_t nanOf(Number format, const CanonicalNans& nans) {
  switch (format) {
    case Number::F16:
      return nans.f16;
    case Number::BF16:
      return nans.bf16;
    case Number::F32:
      return nans.f32;
    default:
      return nans.f64;
  }
}

/// The result may have stray bits above `width`.
uint64_t evaluateInteger(Opcode opcode, unsigned width, uint64_t a, uint64_t b, uint64_t c) {
  const int64_t signedA = signExtend(a, width);
  const int64_t signedB = signExtend(b, width);
  switch (opcode) {
    case Opcode::Add:
      return a + b;
    case Opcode::Sub:
      return a - b;
    case Opcode::Mul:
      return a * b;
    case Opcode::MulHighS:
      return static_cast<__int128>(signedA) * signedB >> width;
    case Opcode::MulHighU:
      return static_cast<unsigned __int128>(a) * b >> width;
    case Opcode::DivS:
      return b == 0 ? ~uint64_t{0} : signedB == -1 ? -a : signedA / signedB;
    case Opcode::DivU:
      return b == 0 ? ~uint64_t{0} : a / b;
    case Opcode::RemS:
      return b == 0 ? a : signedB == -1 ? 0 : signedA % signedB;
    case Opcode::RemU:
      return b == 0 ? a : a % b;
    case Opcode::MinS:
      return std::min(signedA, signedB);
    case Opcode::MinU:
      return std::min(a, b);
    case Opcode::MaxS:
      return std::max(signedA, signedB);
    case Opcode::MaxU:
      return std::max(a, b);
    case Opcode::And:
      return a & b;
    case Opcode::Or:
      return a | b;
    case Opcode::Xor:
      return a ^ b;
    case Opcode::Not:
      return ~a;
    case Opcode::Shl:
      return a << (b % width);
    case Opcode::ShrS:
      return signedA >> (b % width);
    case Opcode::ShrU:
      return a >> (b % width);
    case Opcode::PopCount:
      return std::popcount(a);
    case Opcode::LeadingZeros:
      return std::countl_zero(a) - (64 - width);
    case Opcode::TrailingZeros:
      return std::min<unsigned>(std::countr_zero(a), width);
    case Opcode::BitReverse:
      return __builtin_bitreverse64(a) >> (64 - width);
    case Opcode::Eq:
      return a == b;
    case Opcode::Ne:
      return a != b;
    case Opcode::LtS:
      return signedA < signedB;
    case Opcode::LeS:
      return signedA <= signedB;
    case Opcode::LtU:
      return a < b;
    case Opcode::LeU:
      return a <= b;
    case Opcode::Select:
      return a != 0 ? b : c;
    default:
      fail("{} is not a pure operation", infoOf(opcode).text);
  }
}

class FloatEvaluator {
 public:
  FloatEvaluator(const PureOperation& operation, const CanonicalNans& nans)
      : format_(operation.type == Type::B64 ? Number::F64 : Number::F32),
        rounding_(operation.rounding),
        sign_(uint64_t{1} << (bitWidth(operation.type) - 1)),
        nan_(nanOf(format_, nans)) {}

  uint64_t evaluate(Opcode opcode, uint64_t a, uint64_t b, uint64_t c) const {
    const SoftFloat x = decode(a);
    const SoftFloat y = decode(b);
    const bool ordered = !x.isNan() && !y.isNan();
    const bool equal = a == b || (x.isZero() && y.isZero());
    switch (opcode) {
      case Opcode::FAdd:
        return encode(add(x, y, rounding_));
      case Opcode::FSub:
        return encode(add(x, decode(b ^ sign_), rounding_));
      case Opcode::FMul:
        return encode(multiply(x, y));
      case Opcode::FFma:
        return encode(add(multiply(x, y), decode(c), rounding_));
      case Opcode::FDiv:
        return encode(divide(x, y));
      case Opcode::FSqrt:
        return encode(squareRoot(x));
      case Opcode::FRound:
        return encode(roundToWhole(x, rounding_));
      case Opcode::FMin:
      case Opcode::FMax:
        if (!ordered) return encode(x.isNan() ? y : x);
        return (rank(a) < rank(b)) == (opcode == Opcode::FMin) ? a : b;
      case Opcode::FNeg:
        return a ^ sign_;
      case Opcode::FAbs:
        return a & ~sign_;
      case Opcode::FEq:
        return ordered && equal;
      case Opcode::FLt:
        return ordered && !equal && rank(a) < rank(b);
      case Opcode::FLe:
        return ordered && (equal || rank(a) < rank(b));
      default:
        return !ordered;
    }
  }

 private:
  SoftFloat decode(uint64_t bits) const { return SoftFloat::decode(bits, format_); }
  uint64_t encode(const SoftFloat& value) const { return value.encode(format_, rounding_, nan_); }

  /// Grows with the number, and puts -0 below +0.
  int64_t rank(uint64_t bits) const {
    const auto magnitude = static_cast<int64_t>(bits & ~sign_);
    return (bits & sign_) != 0 ? ~magnitude : magnitude;
  }

  Number format_;
  Rounding rounding_;
  uint64_t sign_;
  uint64_t nan_;
};

}  // namespace

uint64_t evaluate(const PureOperation& operation, const CanonicalNans& nans, uint64_t a, uint64_t b,
                  uint64_t c) {
  const Opcode opcode = operation.opcode;
  if (opcode >= Opcode::FAdd && opcode <= Opcode::FUnordered) {
    return FloatEvaluator(operation, nans).evaluate(opcode, a, b, c);
  }
  switch (opcode) {
    case Opcode::Convert:
      return SoftFloat::decode(a, operation.from)
          .encode(operation.to, operation.rounding, nanOf(operation.to, nans));
    case Opcode::SignExtend:
      return signExtend(a, 32);
    case Opcode::ZeroExtend:
    case Opcode::Truncate:
      return a & lowBits(32);
    case Opcode::Join:
      return a | b << 32;
    case Opcode::High:
      return a >> 32;
    default: {
      const unsigned width = bitWidth(operation.type);
      return evaluateInteger(opcode, width, a, b, c) & lowBits(width);
    }
  }
}

}  // namespace lockstep::ir
