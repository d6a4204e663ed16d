#include "tools/debug/format.h"

#include <fmt/format.h>

#include <cmath>

#include "ir/operation.h"
#include "support/bits.h"
#include "support/error.h"

namespace lockstep::debug {
namespace {

constexpr uint64_t kShownOfUnknown = 8;
constexpr unsigned kDeepest = 8;

uint64_t lengthOf(const DebugType& array) {
  return array.count != 0 ? array.count : kShownOfUnknown;
}

class Formatter {
 public:
  Formatter(const Scene& scene, char letter, size_t most)
      : scene_(scene), letter_(letter), left_(most) {}

  std::string text(const Value& value, unsigned depth = 0) try {
    const Value whole = scene_.asArray(value);
    const Kind kind = whole.type->kind;
    if (kind != Kind::Array && kind != Kind::Structure) return scalar(whole);
    const std::vector<Part> parts = partsOf(scene_, whole, 0, left_ + 1);
    if (depth == kDeepest || (parts.empty() && whole.type->bytes > 1)) return "{...}";
    std::string all;
    bool isCut = kind == Kind::Array && whole.type->count == 0;
    for (const Part& part : parts) {
      isCut |= left_ == 0;
      if (left_ == 0) break;
      all += fmt::format("{}{}{}", all.empty() ? "" : ", ",
                         kind == Kind::Array ? "" : part.name + " = ", text(part.value, depth + 1));
    }
    return fmt::format("{{{}{}}}", all, isCut ? "..." : "");
  } catch (const Error& error) {
    left_ = 0;
    return fmt::format("<{}>", error.what());
  }

 private:
  std::string scalar(const Value& value) {
    const DebugType& type = *value.type;
    left_ -= left_ != 0 ? 1 : 0;
    const uint64_t bits = scene_.bitsOf(value);
    const uint64_t own = bits & lowBits(8 * type.bytes);
    switch (letter_) {
      case 'x':
        return fmt::format("{:#x}", own);
      case 't':
        return fmt::format("{:b}", own);
      case 'd':
      case 'u':
        if (isFloat(type)) return fmt::format("{:.0f}", std::trunc(scene_.numberOf(value)));
        return letter_ == 'u' ? std::to_string(own)
                              : std::to_string(signExtend(own, 8 * type.bytes));
      case 'f':
        if (type.bytes < 2 || isFloat(type)) break;
        return real(makeValue(scene_.types().number(Kind::Float, type.bytes), own));
      default:
        break;
    }
    if (isFloat(type)) return real(value);
    if (type.kind == Kind::Pointer) return formatAddress(bits);
    if (type.kind == Kind::Bool) return bits != 0 ? "true" : "false";
    const auto signedBits = static_cast<int64_t>(bits);
    if (const auto named = type.enumerators.find(signedBits); named != type.enumerators.end())
      return named->second;
    return type.kind == Kind::Signed ? std::to_string(signedBits) : std::to_string(bits);
  }

  /// The shortest digits that give it back.
  std::string real(const Value& value) const {
    const double number = scene_.numberOf(value);
    return value.type->bytes == 8 ? fmt::format("{}", number)
                                  : fmt::format("{}", static_cast<float>(number));
  }

  const Scene& scene_;
  char letter_;
  size_t left_;
};

void addMembers(const Scene& scene, const Value& structure, std::vector<Part>& parts) {
  for (const DebugType::Member& member : structure.type->members) {
    const Value part = scene.memberOf(structure, member);
    member.name.empty() ? addMembers(scene, part, parts)
                        : parts.push_back({member.name, "." + member.name, part});
  }
}

}  // namespace

std::string format(const Scene& scene, const Value& value, char letter, size_t most) {
  return Formatter(scene, letter, most).text(value);
}

std::string formatAddress(uint64_t address) {
  const uint64_t aperture = address & ~lowBits(32);
  return fmt::format("{:#x}{}", address,
                     aperture == ir::kSharedAperture  ? " <shared>"
                     : aperture == ir::kLocalAperture ? " <local>"
                                                      : "");
}

uint64_t elementsOf(const Scene& scene, const Value& value) {
  const DebugType& type = *scene.asArray(value).type;
  return type.kind == Kind::Array ? lengthOf(type) : 0;
}

bool hasParts(const Scene& scene, const Value& value) {
  const DebugType& type = *value.type;
  return type.kind == Kind::Array || !type.members.empty() ||
         (type.kind == Kind::Pointer && scene.types()[type.element].kind != Kind::Void);
}

std::vector<Part> partsOf(const Scene& scene, const Value& value, uint64_t first, uint64_t count) {
  const Value whole = scene.asArray(value);
  std::vector<Part> parts;
  if (whole.type->kind == Kind::Structure) {
    addMembers(scene, whole, parts);
    return parts;
  }
  const bool isPointer = whole.type->kind == Kind::Pointer;
  if (isPointer && scene.types()[whole.type->element].kind == Kind::Structure) {
    addMembers(scene, scene.elementOf(whole, 0), parts);
    return parts;
  }
  for (uint64_t index = first;
       index - first < count && index < (isPointer ? 1 : lengthOf(*whole.type)); ++index) {
    const std::string name = fmt::format("[{}]", index);
    parts.push_back({name, name, scene.elementOf(whole, static_cast<int64_t>(index))});
  }
  return parts;
}

}  // namespace lockstep::debug
