// Writes the LLVM text of one kernel, a scalar at a time. Integers that are known are folded, since
// specialisation constants decide the sizes of types.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lockstep/error.h"

namespace lockstep::compiler::spirv {

enum class Kind : uint8_t {
  Bool,
  I8,
  I16,
  I32,
  I64,
  F16,
  F32,
  F64,
  Generic,  ///< The rest are pointers.
  Global,
  Shared,
  Buffer,  ///< AMD's: a descriptor with an offset.
};

std::string_view spell(Kind kind);
unsigned bitsOf(Kind kind);
unsigned bytesOf(Kind kind);  ///< In memory, where a Bool takes a word.
bool isFloat(Kind kind);
Kind integerOf(unsigned bits);

struct Scalar {
  Kind kind = Kind::I32;
  std::string text;
  std::optional<uint64_t> bits = {};  ///< Of a constant.

  /// With its type, as an operand.
  std::string typed() const;
  int64_t signedValue() const;
};
using Scalars = std::vector<Scalar>;

Scalar constant(Kind kind, uint64_t bits);
Scalar real(Kind kind, double value);
inline Scalar word(uint32_t value) { return constant(Kind::I32, value); }
inline Scalar wide(uint64_t value) { return constant(Kind::I64, value); }

class Builder {
 public:
  /// `operation` is LLVM's, with any flags, such as "add" or "fmul contract".
  Scalar binary(std::string_view operation, const Scalar& a, const Scalar& b);
  Scalar binary(std::string_view operation, const Scalar& a, uint64_t b);
  /// With a predicate of icmp or fcmp.
  Scalar compare(std::string_view predicate, const Scalar& a, const Scalar& b);
  Scalar compare(std::string_view predicate, const Scalar& a, uint64_t b);
  Scalar select(const Scalar& condition, const Scalar& a, const Scalar& b);
  Scalar cast(std::string_view operation, const Scalar& a, Kind to);
  Scalar resize(const Scalar& a, Kind to, bool isSigned = false);
  Scalar reinterpret(const Scalar& a, Kind to);
  Scalar bitsIn(const Scalar& a) { return reinterpret(a, integerOf(bitsOf(a.kind))); }
  /// The same bits, from the lowest, in pieces of another kind.
  Scalars regroup(const Scalars& pieces, Kind to);

  /// "llvm.NAME", whose result is of its first operand's kind.
  Scalar intrinsic(std::string_view name, const Scalars& operands);
  /// These two declare the function.
  Scalar call(Kind result, std::string_view name, const Scalars& operands = {});
  void call(std::string_view name, const Scalars& operands = {});

  Scalar offset(const Scalar& pointer, const Scalar& bytes);
  Scalar load(Kind kind, const Scalar& pointer, unsigned alignment = 0, bool isVolatile = false);
  void store(const Scalar& value, const Scalar& pointer, unsigned alignment = 0,
             bool isVolatile = false);
  void clear(const Scalar& pointer, uint64_t bytes, unsigned alignment);
  /// A build for `check` keeps an array in memory, with a red zone.
  Scalar allocate(uint64_t bytes, unsigned alignment, bool isArray, std::string_view name);

  /// Any other instruction, with a result and without.
  Scalar value(Kind kind, std::string_view instruction);
  void emit(std::string_view instruction);

  std::string newLabel();
  void startBlock(const std::string& label);
  void jump(const std::string& label);
  void branch(const Scalar& condition, const std::string& yes, const std::string& no);
  /// To follow the last label of a back edge. `wish` is "enable" or "disable".
  std::string loopHint(std::string_view wish);
  /// What `then` gives if the condition holds, and zeros otherwise.
  Scalars when(const Scalar& condition, const std::function<Scalars()>& then,
               const std::function<void()>& otherwise = {});
  /// What `body` emits, which must not branch, runs before all else.
  void atEntry(const std::function<void()>& body);

  /// `definition` follows the equals sign.
  Scalar addGlobal(Kind kind, std::string_view name, std::string_view definition);
  Scalar addString(std::string_view text);
  /// A function of `parameters`, whose result `body` computes without a branch.
  Scalar addFunction(const std::vector<Kind>& parameters,
                     const std::function<Scalar(const Scalars&)>& body);
  void declare(std::string text) { declarations_.insert(std::move(text)); }
  /// A reference to a new node of metadata.
  std::string addMetadata(std::string_view node);

  void startLines(const SourceLocation& start, const std::string& symbol);
  void setPlace(const SourceLocation& place);
  /// Lines and variables belong to an inlined call of this function, until leaveFunction().
  void enterFunction(const std::string& name, const SourceLocation& start);
  void leaveFunction();
  /// For the debugger. `type` is metadata, and a `parameter` counts from 1.
  void describeVariable(const Scalar& address, const std::string& name, const std::string& type,
                        bool isGlobal, unsigned parameter = 0);
  size_t size() const { return values_; }

  /// `header` is all that comes before the kernel's brace.
  std::string finish(std::string_view header, const std::string& firstLabel);

 private:
  struct Frame {
    std::string subprogram;
    std::string inlinedAt = {};                      ///< As a field of a location.
    std::map<std::string, std::string> scopes = {};  ///< By file.
  };

  std::string fileNode(const std::string& file);
  Frame newFrame(const std::string& name, const SourceLocation& start);

  std::string globals_, slots_, entry_, body_, metadata_;
  std::string* code_ = &body_;
  std::string label_, place_, entryPlace_, unit_;
  std::vector<Frame> frames_;
  std::set<std::string> declarations_;
  std::map<std::string, Scalar, std::less<>> strings_;
  size_t values_ = 0, nodes_ = 0;
};

/// A name that every assembler takes.
std::string identifierFrom(std::string_view name);

/// In quotation marks, as LLVM escapes it.
std::string quote(std::string_view text);

}  // namespace lockstep::compiler::spirv
