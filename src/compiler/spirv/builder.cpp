#include "compiler/spirv/builder.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cctype>
#include <utility>

#include "support/bits.h"
#include "support/text.h"

namespace lockstep::compiler::spirv {
namespace {

struct KindFacts {
  std::string_view name;
  unsigned bits;
};

constexpr auto kKinds = std::to_array<KindFacts>({{"i1", 1},
                                                  {"i8", 8},
                                                  {"i16", 16},
                                                  {"i32", 32},
                                                  {"i64", 64},
                                                  {"half", 16},
                                                  {"float", 32},
                                                  {"double", 64},
                                                  {"ptr", 64},
                                                  {"ptr addrspace(1)", 64},
                                                  {"ptr addrspace(3)", 64},
                                                  {"ptr addrspace(7)", 256}});

std::optional<uint64_t> fold(std::string_view operation, const Scalar& a, const Scalar& b) {
  if (!a.bits || !b.bits || isFloat(a.kind)) return std::nullopt;
  const uint64_t x = *a.bits, y = *b.bits;
  const int64_t p = a.signedValue(), q = b.signedValue();
  if (operation == "add") return x + y;
  if (operation == "sub") return x - y;
  if (operation == "mul") return x * y;
  if (operation == "and") return x & y;
  if (operation == "or") return x | y;
  if (operation == "xor") return x ^ y;
  if (operation == "shl") return x << y % 64;
  if (operation == "lshr") return x >> y % 64;
  if (operation == "ashr") return p >> y % 64;
  if (operation == "udiv") return y == 0 ? ~y : x / y;
  if (operation == "urem") return y == 0 ? x : x % y;
  if (operation == "sdiv") return q == 0 ? ~y : q == -1 ? -x : p / q;
  if (operation == "srem") return q == 0 ? x : q == -1 ? 0 : p % q;
  return std::nullopt;
}

bool holds(std::string_view predicate, const Scalar& a, const Scalar& b) {
  const auto order =
      predicate.starts_with('s') ? a.signedValue() <=> b.signedValue() : *a.bits <=> *b.bits;
  if (order == 0) return predicate == "eq" || (predicate != "ne" && predicate.ends_with('e'));
  return predicate == "ne" || predicate[1] == (order < 0 ? 'l' : 'g');
}

std::string listOf(const Scalars& operands, bool withValues) {
  std::vector<std::string> list;
  for (const Scalar& each : operands)
    list.push_back(withValues ? each.typed() : std::string(spell(each.kind)));
  return join(list, ", ");
}

}  // namespace

std::string_view spell(Kind kind) { return kKinds.at(static_cast<size_t>(kind)).name; }
unsigned bitsOf(Kind kind) { return kKinds.at(static_cast<size_t>(kind)).bits; }
unsigned bytesOf(Kind kind) { return kind == Kind::Bool ? 4 : bitsOf(kind) / 8; }
bool isFloat(Kind kind) { return kind >= Kind::F16 && kind <= Kind::F64; }

Kind integerOf(unsigned bits) {
  return bits == 1    ? Kind::Bool
         : bits <= 8  ? Kind::I8
         : bits <= 16 ? Kind::I16
         : bits <= 32 ? Kind::I32
                      : Kind::I64;
}

std::string identifierFrom(std::string_view name) {
  constexpr size_t kLongest = 100;
  std::string result(name.substr(0, kLongest));
  for (char& letter : result) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  }
  return !result.empty() && std::isdigit(result[0]) != 0 ? "_" + result : result;
}

std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char letter : text) {
    const bool isPlain = letter >= ' ' && letter < 127 && letter != '"' && letter != '\\';
    result += isPlain ? std::string(1, static_cast<char>(letter)) : fmt::format("\\{:02X}", letter);
  }
  return result + '"';
}

std::string Scalar::typed() const { return fmt::format("{} {}", spell(kind), text); }

int64_t Scalar::signedValue() const {
  const unsigned unused = 64 - std::min(bitsOf(kind), 64U);
  return static_cast<int64_t>(bits.value() << unused) >> unused;
}

Scalar constant(Kind kind, uint64_t bits) {
  if (kind >= Kind::Generic) return {kind, "null", 0};
  Scalar result{kind, "", bits & ~uint64_t{0} >> (64 - bitsOf(kind))};
  result.text = kind == Kind::Bool ? (result.bits != 0 ? "true" : "false")
                : isFloat(kind)    ? fmt::format("bitcast (i{} {} to {})", bitsOf(kind),
                                                 result.signedValue(), spell(kind))
                                   : std::to_string(result.signedValue());
  return result;
}

Scalar real(Kind kind, double value) {
  return constant(kind, kind == Kind::F16   ? std::bit_cast<uint16_t>(static_cast<_Float16>(value))
                        : kind == Kind::F32 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                                            : std::bit_cast<uint64_t>(value));
}

Scalar Builder::binary(std::string_view operation, const Scalar& a, const Scalar& b) {
  if (const std::optional<uint64_t> known = fold(operation, a, b)) return constant(a.kind, *known);
  if (operation == "add" && (a.bits == 0 || b.bits == 0)) return a.bits == 0 ? b : a;
  return value(a.kind, fmt::format("{} {}, {}", operation, a.typed(), b.text));
}

Scalar Builder::binary(std::string_view operation, const Scalar& a, uint64_t b) {
  return binary(operation, a, constant(a.kind, b));
}

Scalar Builder::compare(std::string_view predicate, const Scalar& a, const Scalar& b) {
  if (a.bits && b.bits && !isFloat(a.kind))
    return constant(Kind::Bool, holds(predicate, a, b) ? 1 : 0);
  return value(Kind::Bool, fmt::format("{} {} {}, {}", isFloat(a.kind) ? "fcmp" : "icmp", predicate,
                                       a.typed(), b.text));
}

Scalar Builder::compare(std::string_view predicate, const Scalar& a, uint64_t b) {
  return compare(predicate, a, constant(a.kind, b));
}

Scalar Builder::select(const Scalar& condition, const Scalar& a, const Scalar& b) {
  if (condition.bits) return condition.bits != 0 ? a : b;
  return value(a.kind, fmt::format("select {}, {}, {}", condition.typed(), a.typed(), b.typed()));
}

Scalar Builder::cast(std::string_view operation, const Scalar& a, Kind to) {
  if (a.kind == to) return a;
  return value(to, fmt::format("{} {} to {}", operation, a.typed(), spell(to)));
}

Scalar Builder::resize(const Scalar& a, Kind to, bool isSigned) {
  if (a.bits) return constant(to, isSigned ? a.signedValue() : *a.bits);
  return cast(bitsOf(to) < bitsOf(a.kind) ? "trunc" : isSigned ? "sext" : "zext", a, to);
}

Scalar Builder::reinterpret(const Scalar& a, Kind to) {
  return a.bits ? constant(to, *a.bits) : cast("bitcast", a, to);
}

Scalars Builder::regroup(const Scalars& pieces, Kind to) {
  const unsigned from = bitsOf(pieces.at(0).kind), size = bitsOf(to);
  const Kind integer = integerOf(size);
  Scalars result;
  for (size_t at = 0; at < pieces.size() * from; at += size) {
    Scalar sum = bitsIn(pieces[at / from]);
    sum = resize(at % from != 0 ? binary("lshr", sum, at % from) : sum, integer);
    for (unsigned more = from; more < size; more += from) {
      const Scalar piece = resize(bitsIn(pieces.at((at + more) / from)), integer);
      sum = binary("or", sum, binary("shl", piece, more));
    }
    result.push_back(reinterpret(sum, to));
  }
  return result;
}

Scalar Builder::intrinsic(std::string_view name, const Scalars& operands) {
  const Kind kind = operands.at(0).kind;
  return value(kind,
               fmt::format("call {} @llvm.{}({})", spell(kind), name, listOf(operands, true)));
}

Scalar Builder::call(Kind result, std::string_view name, const Scalars& operands) {
  declare(fmt::format("declare {} @{}({})", spell(result), name, listOf(operands, false)));
  return value(result, fmt::format("call {} @{}({})", spell(result), name, listOf(operands, true)));
}

void Builder::call(std::string_view name, const Scalars& operands) {
  if (!name.starts_with("llvm."))
    declare(fmt::format("declare void @{}({})", name, listOf(operands, false)));
  emit(fmt::format("call void @{}({})", name, listOf(operands, true)));
}

Scalar Builder::offset(const Scalar& pointer, const Scalar& bytes) {
  if (bytes.bits == 0) return pointer;
  return value(pointer.kind,
               fmt::format("getelementptr i8, {}, {}", pointer.typed(), bytes.typed()));
}

Scalar Builder::load(Kind kind, const Scalar& pointer, unsigned alignment, bool isVolatile) {
  if (kind == Kind::Bool) return compare("ne", load(Kind::I32, pointer, alignment, isVolatile), 0);
  return value(kind,
               fmt::format("load {}{}, {}, align {}", isVolatile ? "volatile " : "", spell(kind),
                           pointer.typed(), alignment != 0 ? alignment : bytesOf(kind)));
}

void Builder::store(const Scalar& stored, const Scalar& pointer, unsigned alignment,
                    bool isVolatile) {
  const Scalar bits = stored.kind == Kind::Bool ? resize(stored, Kind::I32) : stored;
  emit(fmt::format("store {}{}, {}, align {}", isVolatile ? "volatile " : "", bits.typed(),
                   pointer.typed(), alignment != 0 ? alignment : bytesOf(bits.kind)));
}

void Builder::clear(const Scalar& pointer, uint64_t bytes, unsigned alignment) {
  emit(fmt::format("call void @llvm.memset({} align {} {}, i8 0, i64 {}, i1 false)",
                   spell(pointer.kind), alignment, pointer.text, bytes));
}

Scalar Builder::allocate(uint64_t bytes, unsigned alignment, bool isArray, std::string_view name) {
  const std::string unit = fmt::format("i{}", 8 * alignment);
  const uint64_t count = divideRoundingUp(bytes, alignment);
  const std::string type = isArray      ? fmt::format("[{} x {}]", count, unit)
                           : count == 1 ? unit
                                        : "{" + join(std::vector(count, unit), ", ") + "}";
  const Scalar slot{Kind::Generic, fmt::format("%{}.{}", identifierFrom(name), values_++)};
  slots_ += fmt::format("  {} = alloca {}, align {}\n", slot.text, type, alignment);
  return slot;
}

Scalar Builder::value(Kind kind, std::string_view instruction) {
  Scalar result{kind, fmt::format("%v{}", values_)};
  emit(fmt::format("{} = {}", result.text, instruction));
  return result;
}

void Builder::emit(std::string_view instruction) {
  ++values_;
  code_->append("  ").append(instruction).append(place_).append("\n");
}

std::string Builder::newLabel() { return fmt::format("b{}", values_++); }

void Builder::startBlock(const std::string& label) {
  label_ = label;
  *code_ += label + ":\n";
}

void Builder::jump(const std::string& label) { emit("br label %" + label); }

void Builder::branch(const Scalar& condition, const std::string& yes, const std::string& no) {
  emit(fmt::format("br {}, label %{}, label %{}", condition.typed(), yes, no));
}

std::string Builder::loopHint(std::string_view wish) {
  return ", !llvm.loop " +
         addMetadata(fmt::format("distinct !{{!{}, !{{!\"llvm.loop.unroll.{}\"}}}}", nodes_, wish));
}

Scalars Builder::when(const Scalar& condition, const std::function<Scalars()>& then,
                      const std::function<void()>& otherwise) {
  const std::string yes = newLabel(), no = newLabel(), after = newLabel();
  branch(condition, yes, no);
  startBlock(yes);
  Scalars results = then();
  const std::string last = label_;
  jump(after);
  startBlock(no);
  if (otherwise) otherwise();
  jump(after);
  startBlock(after);
  for (Scalar& result : results) {
    result = value(result.kind, fmt::format("phi {} [{}, %{}], [zeroinitializer, %{}]",
                                            spell(result.kind), result.text, last, no));
  }
  return results;
}

void Builder::atEntry(const std::function<void()>& body) {
  std::string* const before = std::exchange(code_, &entry_);
  const std::string place = std::exchange(place_, entryPlace_);
  body();
  code_ = before;
  place_ = place;
}

Scalar Builder::addGlobal(Kind kind, std::string_view name, std::string_view definition) {
  const Scalar global{kind, fmt::format("@{}.{}", identifierFrom(name), values_++)};
  globals_ += fmt::format("{} = {}\n", global.text, definition);
  return global;
}

Scalar Builder::addString(std::string_view text) {
  if (const auto found = strings_.find(text); found != strings_.end()) return found->second;
  return strings_[std::string(text)] =
             addGlobal(Kind::Global, "text",
                       fmt::format("private addrspace(1) constant [{} x i8] c{}", text.size() + 1,
                                   quote(std::string(text) + '\0')));
}

Scalar Builder::addFunction(const std::vector<Kind>& parameters,
                            const std::function<Scalar(const Scalars&)>& body) {
  Scalars arguments;
  for (const Kind kind : parameters) arguments.push_back({kind, fmt::format("%v{}", values_++)});
  std::string code;
  std::string* const before = std::exchange(code_, &code);
  const std::string place = std::exchange(place_, "");
  const Scalar result = body(arguments);
  code_ = before;
  place_ = place;
  const Scalar function{Kind::Generic, fmt::format("@combine.{}", values_++)};
  globals_ +=
      fmt::format("define internal {} {}({}) alwaysinline {{\n{}  ret {}\n}}\n", spell(result.kind),
                  function.text, listOf(arguments, true), code, result.typed());
  return function;
}

std::string Builder::addMetadata(std::string_view node) {
  metadata_ += fmt::format("!{} = {}\n", nodes_, node);
  return fmt::format("!{}", nodes_++);
}

std::string Builder::fileNode(const std::string& file) {
  return addMetadata(fmt::format("!DIFile(filename: {}, directory: \"\")", quote(file)));
}

Builder::Frame Builder::newFrame(const std::string& name, const SourceLocation& start) {
  const std::string subprogram = addMetadata(
      fmt::format("distinct !DISubprogram(name: {}, file: {}, line: {}, type: "
                  "!DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition, unit: {})",
                  quote(name), fileNode(start.file), start.line, unit_));
  return {.subprogram = subprogram, .scopes = {{start.file, subprogram}}};
}

void Builder::startLines(const SourceLocation& start, const std::string& symbol) {
  unit_ = addMetadata(fmt::format(
      "distinct !DICompileUnit(language: DW_LANG_C, file: {}, emissionKind: LineTablesOnly)",
      fileNode(start.file)));
  const std::string version = addMetadata("!{i32 2, !\"Debug Info Version\", i32 3}");
  metadata_ +=
      fmt::format("!llvm.dbg.cu = !{{{}}}\n!llvm.module.flags = !{{{}}}\n", unit_, version);
  frames_ = {newFrame(symbol, start)};
  setPlace(start);
  entryPlace_ = place_;
}

void Builder::enterFunction(const std::string& name, const SourceLocation& start) {
  if (frames_.empty()) return;
  frames_.push_back(newFrame(name, start));
  frames_.back().inlinedAt = ", inlinedAt: " + place_.substr(place_.rfind('!'));
  setPlace(start);
}

void Builder::leaveFunction() {
  if (!frames_.empty()) frames_.pop_back();
}

void Builder::setPlace(const SourceLocation& place) {
  constexpr unsigned kLastColumn = 65535;
  if (frames_.empty() || place.line == 0) return;
  Frame& frame = frames_.back();
  std::string& scope = frame.scopes[place.file];
  if (scope.empty()) {
    scope = addMetadata(fmt::format("!DILexicalBlockFile(scope: {}, file: {}, discriminator: 0)",
                                    frame.subprogram, fileNode(place.file)));
  }
  place_ = ", !dbg " +
           addMetadata(fmt::format("!DILocation(line: {}, column: {}, scope: {}{})", place.line,
                                   std::min(place.column, kLastColumn), scope, frame.inlinedAt));
}

void Builder::describeVariable(const Scalar& address, const std::string& name,
                               const std::string& type, bool isGlobal, unsigned parameter) {
  if (frames_.empty()) return;
  const Frame& frame = isGlobal ? frames_.front() : frames_.back();
  *code_ += fmt::format(
      "  #dbg_declare({}, {}, !DIExpression(), {})\n", address.typed(),
      addMetadata(fmt::format("distinct !DILocalVariable(name: {}, arg: {}, scope: {}, type: {}{})",
                              quote(name), parameter, frame.subprogram, type,
                              isGlobal ? ", flags: DIFlagStaticMember" : "")),
      addMetadata(
          fmt::format("!DILocation(line: 0, scope: {}{})", frame.subprogram, frame.inlinedAt)));
}

std::string Builder::finish(std::string_view header, const std::string& firstLabel) {
  atEntry([&] { jump(firstLabel); });
  std::string text = globals_;
  for (const std::string& declaration : declarations_) text += declaration + '\n';
  return fmt::format("{}{}{} {{\nentry:\n{}{}{}}}\n{}", text, header,
                     frames_.empty() ? "" : " !dbg " + frames_.front().subprogram, slots_, entry_,
                     body_, metadata_);
}

}  // namespace lockstep::compiler::spirv
