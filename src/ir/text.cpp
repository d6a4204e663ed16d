// One item a line, in words separated by spaces; `;` starts a comment. Attributes at their default
// are left out.
//
//   program lanes=32 divergence=branch
//   function kernel
//     variables b32 wave.b64
//   block 0
//     %0:b32 = special thread_x
//     %1:wave.b32 = const 0x4 @1
//     %2:b32 = mul %0 %1 @1
//     store %2 %0 space=shared @2
//     jump -> 1
#include "ir/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <span>

#include "support/error.h"

namespace lockstep::ir {
namespace {

using Names = std::span<const std::string_view>;

template <class... Text>
constexpr auto names(Text... text) {
  return std::array{std::string_view(text)...};
}

constexpr auto kTypes = names("b1", "b32", "b64");
constexpr auto kDivergences = names("branch", "mask");
constexpr auto kRoundings = names("nearest", "zero", "down", "up");
constexpr auto kNumbers = names("s32", "u32", "s64", "u64", "f16", "bf16", "f32", "f64");
constexpr auto kSpaces = names("global", "shared", "local", "argument", "generic");
constexpr auto kOrders =
    names("plain", "volatile", "relaxed", "acquire", "release", "acquire_release", "sequential");
constexpr auto kScopes = names("wave", "block", "device", "system");
constexpr auto kAtomics = names("add", "min", "max", "and", "or", "xor", "exchange",
                                "compare_exchange", "increment", "decrement", "add_flushing");
constexpr auto kSpecials =
    names("lane", "thread_x", "thread_y", "thread_z", "wave", "block_x", "block_y", "block_z",
          "cluster_rank", "block_size_x", "block_size_y", "block_size_z", "grid_size_x",
          "grid_size_y", "grid_size_z", "dynamic_shared_bytes", "argument_address");
constexpr std::array kOpcodes{
#define OPCODE(name, text, operands, category) std::string_view(text),
#include "ir/opcodes.inc"
#undef OPCODE
};
constexpr std::string_view kPerWave = "wave.";

// These two call `visit(key, field, default, names of its values)` for each attribute.

template <class AnyProgram, class Visit>
void visitProgramAttributes(AnyProgram& program, Visit visit) {
  constexpr CanonicalNans kUsual;
  visit("lanes", program.lanes, 0U, Names());
  visit("divergence", program.divergence, Divergence::ByBranch, kDivergences);
  visit("nan_f16", program.nans.f16, kUsual.f16, Names());
  visit("nan_bf16", program.nans.bf16, kUsual.bf16, Names());
  visit("nan_f32", program.nans.f32, kUsual.f32, Names());
  visit("nan_f64", program.nans.f64, kUsual.f64, Names());
  visit("forgiving_shared_memory", program.forgivingSharedMemory, false, Names());
}

template <class AnyOperation, class Visit>
void visitOperationAttributes(AnyOperation& operation, Visit visit) {
  constexpr Access kUsual;
  auto& access = operation.access;
  visit("rounding", operation.rounding, Rounding::NearestEven, kRoundings);
  visit("from", operation.from, Number::F32, kNumbers);
  visit("to", operation.to, Number::F32, kNumbers);
  visit("space", access.space, kUsual.space, kSpaces);
  visit("bytes", access.elementBytes, kUsual.elementBytes, Names());
  visit("count", access.count, kUsual.count, Names());
  visit("align", access.alignment, kUsual.alignment, Names());
  visit("signed", access.signExtend, kUsual.signExtend, Names());
  visit("per_wave", access.perWave, kUsual.perWave, Names());
  visit("async", access.isAsynchronous, kUsual.isAsynchronous, Names());
  visit("pipe", access.pipe, kUsual.pipe, Names());
  visit("proxy", access.proxy, kUsual.proxy, Names());
  visit("unit", access.unit, kUsual.unit, Names());
  visit("order", access.order, kUsual.order, kOrders);
  visit("scope", access.scope, kUsual.scope, kScopes);
  visit("atomic", access.atomic, kUsual.atomic, kAtomics);
  visit("unused", access.unusedBytes, kUsual.unusedBytes, Names());
  visit("number", access.number, kUsual.number, kNumbers);
}

Names immediateNames(Opcode opcode) {
  if (opcode == Opcode::Special) return kSpecials;
  return opcode == Opcode::Reduce ? Names(kOpcodes) : Names();
}

class Printer {
 public:
  std::string print(const Program& program) {
    write("program");
    visitProgramAttributes(program, [this](auto... attribute) { printAttribute(attribute...); });
    for (const Function& function : program.functions) printFunction(function);
    write("\n");
    return std::move(text_);
  }

 private:
  template <class... Args>
  void write(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
  }

  void printNumber(uint64_t number, Names choices) {
    if (number < choices.size()) {
      text_ += choices[number];
    } else if (number < 1000) {
      write("{}", number);
    } else {
      write("{:#x}", number);
    }
  }

  template <class Field>
  void printAttribute(std::string_view key, Field field, Field usual, Names choices) {
    if (field == usual) return;
    write(" {}=", key);
    printNumber(static_cast<uint64_t>(field), choices);
  }

  void printType(Type type, Shape shape) {
    write("{}{}", shape == Shape::PerWave ? kPerWave : "", kTypes[static_cast<size_t>(type)]);
  }

  void printFunction(const Function& function) {
    std::string name = function.name.empty() ? "_" : function.name;
    std::ranges::replace_if(name, [](char letter) { return letter <= ' ' || letter == ';'; }, '_');
    write("\nfunction {}", name);
    if (function.address != 0) write(" {:#x}", function.address);
    if (!function.variables.empty()) write("\n  variables");
    for (const Variable variable : function.variables) {
      write(" ");
      printType(variable.type, variable.shape);
    }
    if (!function.parameters.empty()) write("\n  parameters");
    for (const Variable parameter : function.parameters) write(" {}", parameter.id);
    if (!function.resultTypes.empty()) write("\n  results");
    for (const Type type : function.resultTypes) write(" {}", kTypes[static_cast<size_t>(type)]);

    for (BlockId id = 0; id < function.blocks.size(); ++id) {
      write("\nblock {}", id);
      for (const Operation& operation : function.blocks[id].operations) printOperation(operation);
      if (!function.blocks[id].successors.empty()) write(" ->");
      for (const BlockId next : function.blocks[id].successors) write(" {}", next);
    }
  }

  void printOperation(const Operation& operation) {
    write("\n ");
    for (const Value result : operation.results) {
      write(" %{}:", result.id);
      printType(result.type, result.shape);
    }
    write("{} {}", operation.results.empty() ? "" : " =", infoOf(operation.opcode).text);
    const OpcodeClass category = infoOf(operation.opcode).category;
    if (operation.immediate != 0 || category == OpcodeClass::Source ||
        (operation.opcode >= Opcode::Get && operation.opcode <= Opcode::SetAllLanes)) {
      write(" ");
      printNumber(operation.immediate, immediateNames(operation.opcode));
    }
    for (const Value operand : operation.operands) write(" %{}", operand.id);
    visitOperationAttributes(operation,
                             [this](auto... attribute) { printAttribute(attribute...); });
    if (operation.origin != 0) write(" @{}", operation.origin);
  }

  std::string text_;
};

class Parser {
 public:
  Program parse(std::string_view text) {
    while (!text.empty()) {
      const size_t end = std::min(text.find('\n'), text.size());
      ++lineNumber_;
      line_ = text.substr(0, end);
      line_ = line_.substr(0, line_.find(';'));
      text.remove_prefix(std::min(end + 1, text.size()));
      if (advance()) parseLine();
    }
    return std::move(program_);
  }

 private:
  static constexpr uint64_t kMaxIndex = 1 << 24;

  [[noreturn]] void reject(std::string_view expected) const {
    failAt({"wave IR", lineNumber_}, "expected {} at '{}'", expected, word_);
  }

  bool advance() {
    constexpr std::string_view kBlanks = " \t\r";
    line_.remove_prefix(std::min(line_.find_first_not_of(kBlanks), line_.size()));
    word_ = line_.substr(0, line_.find_first_of(kBlanks));
    line_.remove_prefix(word_.size());
    return !word_.empty();
  }

  uint64_t number(std::string_view text, Names choices = {}) const {
    if (!choices.empty()) {
      const auto found = std::ranges::find(choices, text);
      if (found == choices.end()) reject(fmt::format("one of {}", fmt::join(choices, ", ")));
      return found - choices.begin();
    }
    const bool hexadecimal = text.starts_with("0x");
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin() + (hexadecimal ? 2 : 0), text.end(),
                                              value, hexadecimal ? 16 : 10);
    if (error != std::errc() || end != text.end()) reject("a number");
    return value;
  }

  uint32_t index(std::string_view text, uint64_t limit = kMaxIndex) const {
    const uint64_t value = number(text);
    if (value >= limit) reject(fmt::format("a number below {}", limit));
    return value;
  }

  Value typed(uint32_t id, std::string_view text) const {
    const bool perWave = text.starts_with(kPerWave);
    return {id, static_cast<Type>(number(text.substr(perWave ? kPerWave.size() : 0), kTypes)),
            perWave ? Shape::PerWave : Shape::PerLane};
  }

  Function& function() {
    if (program_.functions.empty()) reject("a function");
    return program_.functions.back();
  }

  /// `visitAll` takes the visitor of attributes.
  template <class VisitAll>
  void parseAttribute(VisitAll visitAll) {
    const size_t equals = word_.find('=');
    bool known = false;
    visitAll([&]<class Field>(std::string_view key, Field& field, Field, Names choices) {
      if (equals == std::string_view::npos || word_.substr(0, equals) != key) return;
      field = static_cast<Field>(number(word_.substr(equals + 1), choices));
      known = true;
    });
    if (!known) reject("an attribute");
  }

  void parseLine() {
    if (word_ == "program") {
      while (advance())
        parseAttribute([&](auto visit) { visitProgramAttributes(program_, visit); });
    } else if (word_ == "function") {
      advance();
      program_.functions.emplace_back().name = word_;
      if (advance()) function().address = number(word_);
      values_.clear();
    } else if (word_ == "variables") {
      while (advance()) {
        const Value like = typed(function().variables.size(), word_);
        function().variables.push_back({like.id, like.type, like.shape});
      }
    } else if (word_ == "parameters") {
      const auto& variables = function().variables;
      while (advance()) function().parameters.push_back(variables[index(word_, variables.size())]);
    } else if (word_ == "results") {
      while (advance()) function().resultTypes.push_back(typed(0, word_).type);
    } else if (word_ == "block") {
      advance();
      if (number(word_) != function().blocks.size()) reject("the next block's number");
      function().blocks.emplace_back();
    } else {
      if (function().blocks.empty()) reject("a block");
      parseOperation(function().blocks.back());
    }
  }

  void parseResults(Operation& operation) {
    for (; word_.starts_with('%'); advance()) {
      const size_t colon = word_.find(':');
      if (colon == std::string_view::npos) reject("a result with its type");
      const Value result = typed(index(word_.substr(1, colon - 1)), word_.substr(colon + 1));
      function().valueCount = std::max(function().valueCount, result.id + 1);
      values_.resize(function().valueCount);
      values_[result.id] = operation.results.emplace_back(result);
    }
    if (operation.results.empty()) return;
    if (word_ != "=") reject("'='");
    advance();
  }

  void parseOperation(BasicBlock& block) {
    Operation& operation = block.operations.emplace_back();
    parseResults(operation);
    if (std::ranges::count(kOpcodes, word_) == 0) reject("an operation");
    operation.opcode = static_cast<Opcode>(number(word_, kOpcodes));
    while (advance()) {
      if (word_ == "->") {
        while (advance()) block.successors.push_back(index(word_));
      } else if (word_.starts_with('%')) {
        const uint32_t id = index(word_.substr(1));
        if (id >= values_.size() || !values_[id]) reject("a value that is defined");
        operation.operands.push_back(*values_[id]);
      } else if (word_.starts_with('@')) {
        operation.origin = index(word_.substr(1));
      } else if (word_.find('=') != std::string_view::npos) {
        parseAttribute([&](auto visit) { visitOperationAttributes(operation, visit); });
      } else {
        operation.immediate = number(word_, immediateNames(operation.opcode));
      }
    }
    if (operation.origin >= program_.origins.size()) program_.origins.resize(operation.origin + 1);
  }

  Program program_;
  std::vector<std::optional<Value>> values_;
  unsigned lineNumber_ = 0;
  std::string_view line_;  ///< What is left of it.
  std::string_view word_;
};

}  // namespace

std::string toText(const Program& program) { return Printer().print(program); }

Program parseProgram(std::string_view text) { return Parser().parse(text); }

}  // namespace lockstep::ir
