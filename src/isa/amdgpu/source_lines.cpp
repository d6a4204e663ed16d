// This uses libdw because LLVM's DWARF reader crashes on many kinds of damage.
#include "isa/amdgpu/source_lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <filesystem>
#include <memory>
#include <utility>
#include "support/elf_file.h"

namespace lockstep::amdgpu {
namespace {

template <class Value>
const Value& valueAt(const std::map<uint64_t, Value>& steps, uint64_t address) {
  return std::prev(steps.upper_bound(address))->second;
}

uint32_t numberOf(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number) == 0 ? number : 0;
}

}  // namespace

class SourceLines::UnitReader {
 public:
  UnitReader(SourceLines& lines, Dwarf_Die unit) : lines_(lines), unit_(unit) {
    Dwarf_Attribute attribute;
    const char* folder = dwarf_formstring(dwarf_attr(&unit_, DW_AT_comp_dir, &attribute));
    if (folder != nullptr) folder_ = folder;
  }

  void read() {
    Dwarf_Lines* rows = nullptr;
    size_t count = 0;
    if (dwarf_getsrclines(&unit_, &rows, &count) != 0) return;
    for (size_t at = 0; at < count; ++at) readRow(dwarf_onesrcline(rows, at));
    if (dwarf_getsrcfiles(&unit_, &files_, &count) == 0) readInlinedCalls();
  }

 private:
  Place placeOf(const char* file, uint32_t line, uint32_t column) {
    if (file == nullptr) return {};
    const auto [known, isNew] = fileIndices_.try_emplace(file, lines_.files_.size());
    if (isNew) lines_.files_.push_back(folder_ / file);
    return {known->second, line, column};
  }

  void readRow(Dwarf_Line* row) {
    Dwarf_Addr address = 0;
    int line = 0;
    int column = 0;
    bool endsSequence = false;
    dwarf_lineaddr(row, &address);
    dwarf_lineno(row, &line);
    dwarf_linecol(row, &column);
    dwarf_lineendsequence(row, &endsSequence);
    if (endsSequence) {
      lines_.placeFrom_.try_emplace(address);
    } else {
      lines_.placeFrom_[address] = placeOf(dwarf_linesrc(row, nullptr, nullptr), line, column);
    }
  }

  /// A call comes before those inside it, which so overwrite their parts of its code.
  void readInlinedCalls() {
    Dwarf_Off furthest = 0;
    for (std::vector pending{std::pair(unit_, 0U)}; !pending.empty();) {
      auto [entry, call] = pending.back();
      pending.pop_back();
      // A damaged link could lead to an entry again and again.
      if (dwarf_dieoffset(&entry) <= furthest) continue;
      const bool isUnit = std::exchange(furthest, dwarf_dieoffset(&entry)) == 0;
      Dwarf_Die next;
      if (!isUnit && dwarf_siblingof(&entry, &next) == 0) pending.emplace_back(next, call);
      if (dwarf_tag(&entry) == DW_TAG_inlined_subroutine) call = addCall(entry, call);
      if (dwarf_child(&entry, &next) == 0) pending.emplace_back(next, call);
    }
  }

  uint32_t addCall(Dwarf_Die& entry, uint32_t outer) {
    const uint32_t call = lines_.calls_.size();
    const char* file = dwarf_filesrc(files_, numberOf(entry, DW_AT_call_file), nullptr, nullptr);
    lines_.calls_.push_back(
        {placeOf(file, numberOf(entry, DW_AT_call_line), numberOf(entry, DW_AT_call_column)),
         outer});
    std::map<uint64_t, uint32_t>& steps = lines_.callFrom_;
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &begin, &end)) > 0;) {
      if (begin >= end) continue;
      const auto after = steps.insert_or_assign(end, uint32_t{valueAt(steps, end)}).first;
      steps.erase(steps.lower_bound(begin), after);
      steps[begin] = call;
    }
    return call;
  }

  SourceLines& lines_;
  Dwarf_Die unit_;
  std::filesystem::path folder_;
  Dwarf_Files* files_ = nullptr;
  std::map<const char*, uint32_t> fileIndices_;
};

SourceLines::SourceLines(const CodeObject& object) {
  // libelf writes to the image when it unpacks a section.
  std::vector<std::byte> image = object.file;
  const ElfFile elf({reinterpret_cast<const char*>(image.data()), image.size()});
  const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(
      dwarf_begin_elf(elf.handle(), DWARF_C_READ, nullptr), dwarf_end);
  if (!dwarf) return;
  Dwarf_Die top;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &top, nullptr) == 0;) {
    if (dwarf_tag(&top) == DW_TAG_compile_unit) UnitReader(*this, top).read();
  }
}

std::vector<SourceLocation> SourceLines::find(uint64_t address) const {
  std::vector<SourceLocation> locations;
  const auto add = [&](const Place& place) {
    if (place.line != 0) locations.push_back({files_[place.file], place.line, place.column});
  };
  add(valueAt(placeFrom_, address));
  for (uint32_t call = valueAt(callFrom_, address); call != 0; call = calls_[call].outer) {
    add(calls_[call].place);
  }
  return locations;
}

}  // namespace lockstep::amdgpu
