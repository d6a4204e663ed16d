#include "interfaces/cli/debug/views.h"

#include <fmt/format.h>

#include "support/error.h"
#include "support/kernel_names.h"
#include "support/text.h"
#include "tools/report/wording.h"

namespace lockstep::cli {
namespace {

using Row = std::vector<std::string>;
using Reason = Stop::Reason;

std::string text(const Json& object, const char* key) {
  return report::printable(object.at(key).get<std::string>());
}

/// From the current folder, if it lies below that.
std::string shortPath(const std::string& file) {
  const std::string here = std::filesystem::current_path() / "";
  return file.starts_with(here) ? file.substr(here.size()) : file;
}

std::string placeOf(const Json& frame) {
  return frame.at("line") == 0 ? ""
                               : fmt::format(" at {}:{}", shortPath(text(frame, "file")),
                                             frame.at("line").get<unsigned>());
}

std::string callOf(const Json& frame) {
  return fmt::format("{} ({}){}", abbreviate(text(frame, "function")), text(frame, "arguments"),
                     placeOf(frame));
}

std::string table(const std::vector<Row>& rows) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string all;
  for (const Row& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column)
      line += fmt::format("{:{}}", row[column], widths[column] + 2);
    all += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return all;
}

/// As in "0-15,18", or in hexadecimal if that is shorter.
std::string describeLanes(uint64_t lanes) {
  Row runs;
  for (uint64_t left = lanes; left != 0; left &= left + (left & -left)) {
    const int first = std::countr_zero(left);
    const int count = std::countr_one(left >> first);
    runs.push_back(count == 1 ? std::to_string(first)
                              : fmt::format("{}-{}", first, first + count - 1));
  }
  return runs.size() <= 4 ? join(runs, ",") : fmt::format("{:#x}", lanes);
}

}  // namespace

std::string describePosition(Dim3 extent, uint64_t index) {
  const Dim3 at = extent.position(index);
  return report::coordinates({at.x, at.y, at.z});
}

std::string describeBreakpoint(const UserBreakpoint& breakpoint) {
  using enum Breakpoint::Kind;
  const std::string condition = breakpoint.condition.empty() ? "" : " if " + breakpoint.condition;
  switch (breakpoint.kind) {
    case Line:
      return fmt::format("{}{}{}",
                         breakpoint.name.empty() ? "line " : shortPath(breakpoint.name) + ":",
                         breakpoint.placedLine.value_or(breakpoint.line), condition);
    case Function:
      return (breakpoint.name.empty() ? "any kernel" : breakpoint.name) + condition;
    case Write:
      return "a write to " + breakpoint.name + condition;
    default:
      return breakpoint.kind == Nan     ? "a launch's first NaN"
             : breakpoint.kind == Fault ? "a fault"
                                        : "a finding of check";
  }
}

std::string describeReason(const Halt& halt) {
  const Stop& stop = halt.stop;
  const std::string more = stop.detail.empty() ? "" : "\n" + stop.detail;
  switch (stop.reason) {
    case Reason::Breakpoint:
      return fmt::format("Breakpoint {}{}", stop.breakpoint, more);
    case Reason::Write:
      return stop.breakpoint == 0
                 ? fmt::format("Last write to {}{}", halt.watched, more)
                 : fmt::format("Watchpoint {}: {}{}", stop.breakpoint, halt.watched, more);
    case Reason::Nan:
      return "The first NaN of this launch has been computed.";
    case Reason::Fault:
      return "Fault: " + stop.detail;
    case Reason::Pause:
      return "Paused.";
    case Reason::Start:
      return stop.detail.empty() ? "This is the start of the launch." : stop.detail;
    case Reason::End:
      return "The thread ends here.";
    default:
      return stop.detail;
  }
}

Json Views::currentFrame() {
  const Json frames = session_.stackOf(session_.focus().thread);
  return session_.frame() < frames.size() ? frames[session_.frame()] : Json();
}

std::string Views::sourceLine(const Json& frame) {
  const unsigned line = frame.at("line");
  if (line == 0) return code(0);
  return fmt::format(
      "{}\t{}\n", line,
      report::printable(replaceAll(sources_.line({frame.at("file"), line}), "\t", "    ")));
}

std::string Views::thread() {
  const Halt& halt = session_.halt();
  const debug::Focus focus = session_.focus();
  return fmt::format("[block {}, thread {}: wave {}, lane {}]\n",
                     describePosition(halt.grid, focus.block),
                     describePosition(halt.block, focus.thread), focus.thread / halt.lanes,
                     focus.thread % halt.lanes);
}

std::string Views::stop() {
  const Halt& halt = session_.halt();
  const std::string reason = describeReason(halt);
  std::string all = reason.empty() ? "" : reason + '\n';
  const std::string who = thread();
  const bool isNew = std::exchange(lastThread_, who) != who || !reason.empty();
  if (isNew) all += who;
  const Json frames = session_.stackOf(session_.focus().thread);
  if (frames.empty()) return all;
  const std::string call = fmt::format("{} {}", frames.size(), text(frames[0], "function"));
  if (std::exchange(lastCall_, call) != call || isNew) all += callOf(frames[0]) + '\n';
  return all + sourceLine(frames[0]);
}

std::string Views::frame() {
  const Json frame = currentFrame();
  if (frame.is_null()) return "The thread has not started.\n";
  lastThread_.clear();
  return fmt::format("#{}  {}\n{}", session_.frame(), callOf(frame), sourceLine(frame));
}

std::string Views::stack() {
  std::string all;
  for (unsigned index = 0; const Json& frame : session_.stackOf(session_.focus().thread))
    all += fmt::format("#{}  {}{}\n", index++, callOf(frame),
                       frame.at("isInlined") ? " [inlined]" : "");
  return all;
}

std::string Views::source(unsigned line) {
  constexpr unsigned kAround = 5;
  const std::vector<Source>& inputs = session_.arguments().inputs;
  const Json frame = session_.isAlive() || inputs.empty()
                         ? currentFrame()
                         : Json{{"file", inputs.front().name}, {"line", 0}};
  const std::string file = frame.is_null() ? "" : frame.at("file");
  const std::vector<std::string>& lines = sources_.lines(file);
  if (lines.empty()) fail("there is no source to show; try 'disassemble'");
  const unsigned here = frame.at("line");
  const size_t first = std::max(line != 0 ? line : here, kAround + 1) - kAround;
  if (first > lines.size()) fail("'{}' has only {} lines", file, lines.size());
  std::string all;
  for (size_t each = first; each <= std::min(first + kAround + kAround, lines.size()); ++each)
    all += fmt::format("{} {}\t{}\n", each == here ? "=>" : "  ", each,
                       report::printable(replaceAll(lines[each - 1], "\t", "    ")));
  return all;
}

std::string Views::code(unsigned around) {
  std::vector<Row> rows;
  for (const Json& each : session_.ask({{"do", "code"}, {"around", around}}))
    rows.push_back({each.at("isHere") ? "=>" : "", text(each, "position"), text(each, "text")});
  return table(rows);
}

std::string Views::variables(bool wantsParameters) {
  std::string all;
  for (const Json& each : session_.ask({{"do", "variables"}, {"most", 16}})) {
    if (each.at("isParameter") == wantsParameters)
      all +=
          fmt::format("{} {} = {}\n", text(each, "type"), text(each, "name"), text(each, "value"));
  }
  if (!all.empty()) return all;
  return session_.halt().hasVariables
             ? "There are none.\n"
             : "This kernel was not built for the debugger, and has only registers.\n";
}

std::string Views::registers(const std::string& names) {
  const std::string wanted = replaceAll(replaceAll(names, "$", ""), "%", "");
  std::vector<Row> rows;
  for (const Json& each : session_.ask({{"do", "registers"}})) {
    if (wanted.empty() || isAmong(text(each, "name"), wanted))
      rows.push_back(
          {text(each, "name"), text(each, "hex"), text(each, "value"), text(each, "float")});
  }
  if (rows.empty()) fail("there is no such register here");
  return table(rows);
}

std::string Views::waves() {
  const debug::Focus focus = session_.focus();
  const unsigned width = session_.halt().lanes;
  std::vector<Row> rows{{"", "wave", "lanes", "state", "place"}};
  for (const Json& group : session_.ask({{"do", "waves"}})) {
    const unsigned wave = group.at("wave");
    const uint64_t lanes = group.at("lanes");
    const Json& place = group.at("place");
    const bool isChosen = wave == focus.thread / width && (lanes >> focus.thread % width & 1) != 0;
    rows.push_back(
        {isChosen ? "*" : "", std::to_string(wave), describeLanes(lanes), text(place, "state"),
         place.contains("function") ? abbreviate(text(place, "function")) + placeOf(place) : ""});
  }
  return table(rows);
}

std::string Views::lanes(const Row& expressions, const std::string& letter) {
  const Halt& halt = session_.halt();
  std::vector<Row> rows{{"", "lane", "thread"}};
  rows[0].insert(rows[0].end(), expressions.begin(), expressions.end());
  for (const Json& each :
       session_.ask({{"do", "lanes"}, {"expressions", expressions}, {"format", letter}})) {
    const uint32_t thread = each.at("thread");
    Row& row = rows.emplace_back(Row{thread == session_.focus().thread ? "*" : "",
                                     std::to_string(thread % halt.lanes),
                                     describePosition(halt.block, thread)});
    for (const std::string value : each.at("values")) row.push_back(value);
    if (!each.at("isActive")) row.emplace_back("(inactive)");
  }
  return table(rows);
}

std::string Views::memory(const std::string& expression, unsigned count, unsigned bytes,
                          const std::string& letter) {
  const Json read = session_.ask({{"do", "memory"},
                                  {"expression", expression},
                                  {"count", count},
                                  {"bytes", bytes},
                                  {"format", letter}});
  const size_t perRow = bytes < 4 ? 8 : 4;
  std::vector<Row> rows;
  for (size_t index = 0; const std::string value : read.at("values")) {
    if (index % perRow == 0)
      rows.push_back({fmt::format("{:#x}:", read.at("address").get<uint64_t>() + index * bytes)});
    rows.back().push_back(value);
    ++index;
  }
  return table(rows);
}

std::string Views::breakpoints() const {
  if (session_.breakpoints().empty()) return "There are no breakpoints.\n";
  std::vector<Row> rows{{"number", "hits", "stops at"}};
  for (const UserBreakpoint& each : session_.breakpoints())
    rows.push_back({std::to_string(each.id), std::to_string(each.hits),
                    describeBreakpoint(each) + (each.isEnabled ? "" : " (disabled)")});
  return table(rows);
}

}  // namespace lockstep::cli
