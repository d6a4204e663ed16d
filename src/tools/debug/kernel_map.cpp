#include "tools/debug/kernel_map.h"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

#include "ir/control_flow.h"
#include "support/kernel_names.h"
#include "support/library_files.h"
#include "support/text.h"

namespace lockstep::debug {
namespace {

using ir::Opcode;
constexpr uint32_t kNone = DebugInfo::kNone;

std::string normal(std::string_view path) { return std::filesystem::path(path).lexically_normal(); }

/// By the end of its path, or by what the path leads to.
bool namesFile(std::string_view wanted, const std::string& file) {
  std::error_code ignored;
  return wanted.empty() || ("/" + file).ends_with("/" + normal(wanted)) ||
         std::filesystem::equivalent(wanted, file, ignored);
}

}  // namespace

KernelMap::KernelMap(const engine::ObservedKernel& observed)
    : name(observed.name),
      kernel(observed.info),
      program(observed.program),
      listing(program),
      hasNotes(!observed.debugInfo.empty()),
      info(hasNotes ? parseDebugInfo(observed.debugInfo) : DebugInfo()),
      types(info.types),
      statements(info.statements.size()),
      slots(program.functions.size()),
      moduleName_(observed.moduleName),
      floats_(profile::findFloatResults(program, listing)),
      hasSourceLines_(!std::ranges::all_of(
          program.origins, [](const ir::Origin& each) { return each.source.empty(); })) {
  for (const auto& [first, end] : info.reach[kernel.name]) {
    for (uint32_t index = first; index < std::min<size_t>(end, statements.size()); ++index)
      addStatement(index);
  }
  if (hasNotes) return;
  for (const ir::Function& function : program.functions) {
    const std::string whole = info.scopes.empty() ? name : demangle(function.name);
    info.scopes.push_back({.function = whole.substr(0, whole.find('('))});
  }
  for (const ir::Function& function : program.functions) addStatementsOf(function);
}

void KernelMap::addStatementsOf(const ir::Function& function) {
  std::set<const ir::BasicBlock*> loopHeads;
  for (const ir::Loop& loop : ir::findLoops(program, function))
    loopHeads.insert(&function.blocks[loop.header]);
  for (const ir::BasicBlock& block : function.blocks) {
    for (const ir::Operation& operation : block.operations) {
      if (operation.opcode != Opcode::Mark) continue;
      std::vector<Place> places = placesOf(function, program.origins[operation.origin]);
      if (places.empty()) continue;
      statementsAt_[&operation] = statements.size();
      statements.push_back({std::move(places), loopHeads.erase(&block) != 0});
    }
  }
}

uint32_t KernelMap::lineOf(const SourceLocation& place) {
  const auto [entry, isNew] =
      lineIndices_.try_emplace({normal(place.file), place.line}, lines.size());
  if (isNew) lines.push_back({entry->first.first, place.line});
  return entry->second;
}

void KernelMap::addStatement(uint32_t index) {
  const DebugInfo::Statement& given = info.statements[index];
  Statement& made = statements[index] = {.startsLoop = given.startsLoop};
  Place place{.line = lineOf(given.place), .scope = given.scope};
  for (uint32_t scope = given.scope; scope < info.scopes.size();
       scope = info.scopes[scope].parent) {
    const DebugInfo::Scope& each = info.scopes[scope];
    if (each.function.empty()) continue;
    made.places.insert(made.places.begin(), {scope, place.line, place.scope});
    if (each.parent != kNone) place = {.line = lineOf(each.call), .scope = each.parent};
  }
}

std::vector<Place> KernelMap::placesOf(const ir::Function& function, const ir::Origin& origin) {
  std::vector<SourceLocation> source = origin.source;
  std::erase_if(source, [](const SourceLocation& each) { return isLibraryFile(each.file); });
  if (source.empty() && !origin.source.empty()) source = {origin.source.back()};
  if (!hasSourceLines_) {
    const bool isText = program.divergence == ir::Divergence::ByBranch;
    source = {
        {isText ? moduleName_ : "", static_cast<unsigned>(origin.position + (isText ? 0 : 1))}};
  }
  if (source.empty() || source.front().line == 0) return {};

  std::vector<Place> places;
  uint32_t scope = &function - program.functions.data();
  for (const SourceLocation& place : std::views::reverse(source)) {
    if (!places.empty()) {
      const auto [entry, isNew] =
          inlined_.try_emplace({scope, places.back().line, place.file}, info.scopes.size());
      if (isNew) info.scopes.push_back({scope, "(inlined)"});
      scope = entry->second;
    }
    places.push_back({scope, lineOf(place), scope});
  }
  return places;
}

engine::Watch KernelMap::watch(const ir::Function& function, const ir::Operation& operation,
                               const engine::Watch& checked) {
  Site site{.operation = &operation,
            .function = static_cast<uint32_t>(&function - program.functions.data()),
            .checked = checked};
  switch (operation.opcode) {
    case Opcode::Mark:
      site.own.before = true;
      if (const auto found = statementsAt_.find(&operation); found != statementsAt_.end())
        site.statement = found->second;
      break;
    case Opcode::Store:
    case Opcode::Atomic:
      site.own = {.before = true, .after = true};
      break;
    case Opcode::Unit:
    case Opcode::Service:
    case Opcode::Exit:
    case Opcode::Call:
    case Opcode::CallIndirect:
    case Opcode::Return:
      site.own.before = true;
      break;
    case Opcode::Clock:
      site.own.after = true;
      break;
    default:
      if (const auto found = floats_.find(&operation); found != floats_.end()) {
        site.exponent = found->second.exponent;
        site.own = {.after = true, .onlyUnusual = checked.after ? 0 : site.exponent};
      }
  }
  engine::Watch both = checked;
  both.before |= site.own.before;
  both.after |= site.own.after;
  both.onlyTraced &= !site.own.before;
  both.onlyUnusual = site.own.onlyUnusual;
  both.tag = sites.size();
  if (both.before || both.after) sites.push_back(site);
  return both;
}

std::vector<uint32_t> KernelMap::findLines(std::string_view file, unsigned line) const {
  std::map<std::string_view, bool> isWanted;
  for (const SourceLocation& each : lines) {
    if (!isWanted.contains(each.file))
      isWanted[each.file] = !each.file.empty() && namesFile(file, each.file);
  }
  std::map<std::string_view, uint32_t> nearest;
  for (const Statement& statement : statements) {
    for (const Place& place : statement.places) {
      const SourceLocation& at = lines[place.line];
      const unsigned start = info.scopes[place.function].start.line;
      if (at.line < line || (at.line != line && (start == 0 || start > line)) || !isWanted[at.file])
        continue;
      uint32_t& best = nearest.try_emplace(at.file, place.line).first->second;
      if (at.line < lines[best].line) best = place.line;
    }
  }
  const auto found = std::views::values(nearest);
  return {found.begin(), found.end()};
}

std::vector<uint32_t> KernelMap::findFunctions(std::string_view function) const {
  // Scopes have no class or namespace in their names.
  std::string_view last = function;
  for (size_t at = 0, depth = 0; at < function.size(); ++at) {
    depth += function[at] == '<' ? 1 : function[at] == '>' ? -1 : 0;
    if (function[at] == ':' && depth == 0) last = function.substr(at + 1);
  }
  std::set<uint32_t> found;
  for (const Statement& statement : statements) {
    for (const Place& place : statement.places) {
      const std::string_view own = info.scopes[place.function].function;
      if (own == last || own.substr(0, own.find('<')) == last) found.insert(place.function);
    }
  }
  return {found.begin(), found.end()};
}

bool KernelMap::isNamed(std::string_view wanted) const {
  return namesKernel(wanted, withoutTwinPrefix(kernel.name));
}

}  // namespace lockstep::debug
