// The values of a debugger's expressions, and their types.
#pragma once

#include <deque>
#include <optional>
#include <span>

#include "support/debug_info.h"

namespace lockstep::debug {

using Kind = DebugType::Kind;

/// A kernel's types, and those that expressions make of them.
class Types {
 public:
  explicit Types(std::span<const DebugType> known = {}) : types_(known.begin(), known.end()) {}

  /// `void` for an index out of range.
  const DebugType& operator[](uint32_t index) const;

  const DebugType& number(Kind kind, uint64_t bytes);
  const DebugType& pointerTo(const DebugType& element);
  const DebugType& arrayOf(const DebugType& element, uint64_t count);
  /// A structure of x, y and z.
  const DebugType& triple();
  /// Null if the kernel has none such, and it is none of C's or Rust's numbers.
  const DebugType* find(std::string_view name);

 private:
  uint32_t indexOf(const DebugType& type) const;
  const DebugType& intern(DebugType type);

  std::deque<DebugType> types_;
  std::map<std::tuple<std::string, Kind, uint32_t>, uint32_t> made_;
};

/// It lies in memory and is read on demand, or it holds its bytes.
struct Value {
  const DebugType* type = nullptr;
  std::optional<uint64_t> address = {};
  std::array<std::byte, 16> bytes = {};
};

Value makeValue(const DebugType& type, uint64_t bits);
Value makeFloat(const DebugType& type, double number);

inline bool isFloat(const DebugType& type) {
  return type.kind == Kind::Float || type.kind == Kind::Bfloat;
}
inline bool isScalar(const DebugType& type) {
  return type.kind != Kind::Void && type.kind <= Kind::Pointer && type.bytes - 1 < 8;
}

/// What one thread can see.
class Scene {
 public:
  virtual ~Scene() = default;

  virtual Types& types() const = 0;
  /// A variable, a built-in, or with `$` or `%` a register.
  virtual std::optional<Value> lookUp(std::string_view name) const = 0;
  /// From a generic address. Fails if there is no such memory.
  virtual void read(uint64_t address, std::span<std::byte> bytes) const = 0;

  /// Of a scalar; signed numbers are extended.
  uint64_t bitsOf(const Value& value) const;
  double numberOf(const Value& value) const;

  /// What a reference stands for; else the value itself.
  Value resolve(const Value& value) const;
  Value memberOf(const Value& structure, const DebugType::Member& member) const;
  /// It looks into nameless members too.
  std::optional<Value> findMember(const Value& structure, std::string_view name) const;
  /// A Rust slice as an array; else the value itself.
  Value asArray(const Value& value) const;
  Value elementOf(const Value& arrayOrPointer, int64_t index) const;
};

}  // namespace lockstep::debug
