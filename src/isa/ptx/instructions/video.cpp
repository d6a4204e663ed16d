// The video instructions: arithmetic on bytes and half words, one at a time or two or four at once.
#include <algorithm>
#include <array>

#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/comparison.h"

namespace lockstep::ptx {
namespace {

constexpr std::string_view kWords = "u32 s32";

/// The operand without what only video instructions may attach to it.
Operand bare(Operand operand) {
  operand.selector = {};
  operand.negated = false;
  return operand;
}

/// What the mnemonic and its modifiers say. Values are computed as signed numbers with room to
/// spare.
struct Form {
  std::string_view operation;  ///< As in "vadd".
  std::string_view relation;   ///< For vset.
  bool resultSigned = false;
  bool aSigned = false;
  bool bSigned = false;
  bool saturates = false;
};

Form takeForm(Instruction& in) {
  Form form{.operation = in.name().substr(0, in.name().find_first_of("24"))};
  if (form.operation == "vset") {
    form.relation = in.require("eq ne lt le gt ge");
  } else {
    form.resultSigned = in.type(kWords).isSigned();
    form.saturates = in.take("sat");
  }
  form.aSigned = in.type(kWords).isSigned();
  form.bSigned = in.type(kWords).isSigned();
  return form;
}

Value compute(Builder& b, const Form& form, Value x, Value y) {
  const std::string_view name = form.operation;
  if (name == "vset") return oneIf(b, compareIntegers(b, form.relation, x, y, true), x.type);
  if (name == "vmin") return b.binary(Opcode::MinS, x, y);
  if (name == "vmax") return b.binary(Opcode::MaxS, x, y);
  if (name == "vsub") return b.sub(x, y);
  if (name == "vabsdiff") {
    const Value difference = b.sub(x, y);
    return b.binary(Opcode::MaxS, difference, negate(b, difference));
  }
  const Value sum = b.add(x, y);
  if (name == "vadd") return sum;
  return b.shrS(b.select(b.ltS(sum, 0), sum, b.add(sum, 1)), 1);
}

Value saturated(Builder& b, Value value, unsigned bits, bool isSigned) {
  return clampTo(b, value, integerType(ir::bitWidth(value.type), true),
                 integerType(bits, isSigned));
}

struct Part {
  unsigned start = 0;
  unsigned bits = 32;
};

Part partOf(Instruction& in, const Operand& operand) {
  const std::string_view selector = operand.selector;
  if (selector.empty()) return {};
  if (!isAmong(selector, "b0 b1 b2 b3 h0 h1"))
    in.fail("'{}' has no part .{}", operand.name, selector);
  const unsigned bits = selector[0] == 'b' ? 8 : 16;
  return {bits * (selector[1] - '0'), bits};
}

/// The selected part of an operand, extended to 64 bits.
Value readPart(Instruction& in, Builder& b, size_t index, bool isSigned) {
  const Operand& source = in.operand(index);
  if (source.negated && in.name() != "vmad") in.fail("'{}' cannot be negated here", source.name);
  const auto [start, bits] = partOf(in, source);
  return resize(b, field(b, in.read(bare(source), kU32), start, bits, isSigned), ir::Type::B64,
                isSigned);
}

Value shifted(Instruction& in, Builder& b, Value x, Value y) {
  const bool clamps = in.require("clamp wrap") == "clamp";
  const Value amount =
      clamps ? b.binary(Opcode::MinU, b.truncate(y), 32) : b.bitAnd(b.truncate(y), 31);
  // The intermediate result has 34 bits.
  return in.name() == "vshl" ? field(b, b.shl(x, amount), 0, 34, true) : b.shrS(x, amount);
}

void scalar(Instruction& in, Builder& b) {
  const Form form = takeForm(in);
  const Value x = readPart(in, b, 1, form.aSigned);
  const Value y = readPart(in, b, 2, form.bSigned);
  const auto [start, bits] = partOf(in, in.operand(0));
  Value result = form.operation.starts_with("vsh") ? shifted(in, b, x, y) : compute(b, form, x, y);
  if (form.saturates) result = saturated(b, result, bits, form.resultSigned);
  if (bits != 32) {
    result = withField(b, in.read(3, kU32), start, bits, b.truncate(result));
  } else if (const std::string_view second = in.choose("add min max"); !second.empty()) {
    const Opcode opcode = second == "add"   ? Opcode::Add
                          : second == "min" ? Opcode::MinS
                                            : Opcode::MaxS;
    result =
        b.binary(opcode, result, resize(b, in.read(3, kU32), ir::Type::B64, form.resultSigned));
  }
  in.write(bare(in.operand(0)), kU32, resize(b, result, ir::Type::B32));
}

void vmad(Instruction& in, Builder& b) {
  const Form form = takeForm(in);
  const bool negatesProduct = in.operand(1).negated != in.operand(2).negated;
  const bool negatesAddend = in.operand(3).negated;
  const bool productSigned = form.aSigned || form.bSigned || negatesProduct;
  const bool resultSigned = productSigned || negatesAddend;
  const Value x = readPart(in, b, 1, form.aSigned);
  const Value product = b.mul(x, readPart(in, b, 2, form.bSigned));
  const Value addend = readPart(in, b, 3, resultSigned);
  Value sum = b.binary(negatesAddend ? Opcode::Sub : Opcode::Add,
                       negatesProduct ? negate(b, product) : product, addend);
  if (in.take("po")) sum = b.add(sum, 1);
  const std::string_view scale = in.choose("shr7 shr15");
  if (!scale.empty())
    sum = b.binary(resultSigned ? Opcode::ShrS : Opcode::ShrU, sum, scale == "shr7" ? 7 : 15);
  if (form.saturates)
    sum = clampTo(b, sum, integerType(64, resultSigned), integerType(32, resultSigned));
  in.write(0, kU32, b.truncate(sum));
}

/// The digits of a selector such as b3210, lowest element first. Each must be below `limit`.
std::vector<unsigned> digitsOf(Instruction& in, size_t index, std::string_view otherwise,
                               unsigned limit) {
  const Operand& operand = in.operand(index);
  const std::string_view selector = operand.selector.empty() ? otherwise : operand.selector;
  const bool sized = index == 0 ? selector.size() > 1 : selector.size() == otherwise.size();
  std::vector<unsigned> digits;
  for (size_t at = selector.size() - 1; at != 0; --at) digits.push_back(selector[at] - '0');
  if (!sized || selector[0] != otherwise[0] || operand.negated ||
      std::ranges::max(digits) >= limit) {
    in.fail("'{}.{}' is not a valid selection", operand.name, selector);
  }
  return digits;
}

void simd(Instruction& in, Builder& b) {
  const Form form = takeForm(in);
  const unsigned count = in.name().back() - '0';
  const unsigned bits = 32 / count;
  const std::string_view lowWord = count == 2 ? "h10" : "b3210";
  const std::vector<unsigned> aParts = digitsOf(in, 1, lowWord, 2 * count);
  const std::vector<unsigned> bParts = digitsOf(in, 2, count == 2 ? "h32" : "b7654", 2 * count);
  const std::array words{in.read(bare(in.operand(1)), kU32), in.read(bare(in.operand(2)), kU32)};
  const auto part = [&](unsigned index, bool isSigned) {
    return field(b, words[index / count], index % count * bits, bits, isSigned);
  };
  const bool accumulates = in.take("add");
  Value result = in.read(3, kU32);
  for (const unsigned element : digitsOf(in, 0, lowWord, count)) {
    const Value x = part(aParts[element], form.aSigned);
    Value value = compute(b, form, x, part(bParts[element], form.bSigned));
    if (form.saturates) value = saturated(b, value, bits, form.resultSigned);
    result = accumulates ? b.add(result, value) : withField(b, result, element * bits, bits, value);
  }
  in.write(bare(in.operand(0)), kU32, result);
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"vadd vsub vabsdiff vmin vmax vshl vshr vset", scalar},
    {"vmad", vmad},
    {"vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2", simd},
    {"vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4", simd},
});

}  // namespace

InstructionFamily videoInstructions() { return kRows; }

}  // namespace lockstep::ptx
