#include "interfaces/cli/debug/commands.h"

#include "support/error.h"
#include "support/text.h"
#include "tools/debug/expression.h"
#include "tools/report/wording.h"

namespace lockstep::cli {
namespace {

using Outcome = DebugCommands::Outcome;
using Words = const DebugCommands::Words&;
using Self = DebugCommands&;
using To = Goal::Kind;

std::pair<std::string, std::string> splitWord(std::string_view text,
                                              std::string_view ends = " \t") {
  text = trim(text);
  const size_t end = std::min(text.find_first_of(ends), text.size());
  return {std::string(text.substr(0, end)), std::string(trim(text.substr(end)))};
}

unsigned number(std::string_view text, std::optional<unsigned> otherwise = {}) {
  const std::optional<unsigned> value = text.empty() ? otherwise : parseInteger<unsigned>(text);
  if (!value) fail("expected a number{}", text.empty() ? "" : fmt::format(", not '{}'", text));
  return *value;
}

std::string letterOf(Words words) {
  if (!words.format.empty() && !isAmong(words.format, "x d u t f"))
    fail("the formats are /x, /d, /u, /t and /f");
  return words.format;
}

/// "PLACE if CONDITION".
std::pair<std::string, std::string> splitCondition(const std::string& text) {
  const std::string spaced = " " + text;
  const size_t at = std::min(spaced.find(" if "), spaced.find(" if("));
  if (at == std::string::npos) return {text, ""};
  return {std::string(trim(spaced.substr(0, at))), std::string(trim(spaced.substr(at + 3)))};
}

Outcome add(Self self, const UserBreakpoint& breakpoint) {
  const unsigned id = self.session.add(breakpoint);
  return {fmt::format("Breakpoint {} at {}\n", id, describeBreakpoint(breakpoint))};
}

template <bool kIsTemporary>
Outcome setBreakpoint(Self self, Words words) {
  const auto [place, condition] = splitCondition(words.rest);
  UserBreakpoint made{{Breakpoint::Kind::Function, place, 0, condition}, true, kIsTemporary};
  const size_t colon = place.rfind(':');
  const std::optional<unsigned> line = parseInteger<unsigned>(place.substr(colon + 1));
  if (line == 0U) fail("lines count from 1");
  const Json frame = self.session.isAlive() ? self.views.currentFrame() : Json();
  const std::vector<Source>& inputs = self.session.arguments().inputs;
  if (line || (place.empty() && !frame.is_null())) {
    made.kind = Breakpoint::Kind::Line;
    made.line = line ? *line : frame.at("line").get<unsigned>();
    // Code that another compiler has made may name any file.
    const bool isSource =
        inputs.size() == 1 &&
        isAmong(std::filesystem::path(inputs[0].name).extension().string(), ".cu .hip .rs .comp");
    made.name = colon != std::string::npos ? place.substr(0, colon)
                : !frame.is_null()         ? frame.at("file").get<std::string>()
                : isSource                 ? inputs[0].name
                                           : "";
  }
  return add(self, made);
}

Outcome watch(Self self, Words words) {
  const auto [expression, condition] = splitCondition(words.rest);
  return add(self, {{Breakpoint::Kind::Write, expression, 0, condition,
                     self.session.ask({{"do", "target"}, {"expression", expression}})}});
}

Outcome catchEvent(Self self, Words words) {
  using enum Breakpoint::Kind;
  if (!isAmong(words.rest, "nan fault finding")) fail("expected nan, fault or finding");
  return add(self, {{words.rest == "nan" ? Nan : words.rest == "fault" ? Fault : Finding}});
}

/// Those that are named, or all.
std::vector<unsigned> numbersIn(Self self, Words words) {
  std::vector<unsigned> ids;
  for (const std::string_view word : split(words.rest, ' ')) {
    if (!word.empty()) ids.push_back(number(word));
  }
  for (const Breakpoint& each : self.session.breakpoints()) {
    if (words.rest.empty()) ids.push_back(each.id);
  }
  return ids;
}

Outcome remove(Self self, Words words) {
  for (const unsigned id : numbersIn(self, words)) self.session.remove(id);
  return {};
}

template <bool kIsEnabled>
Outcome enable(Self self, Words words) {
  for (const unsigned id : numbersIn(self, words))
    self.session.change(id, [](UserBreakpoint& each) { each.isEnabled = kIsEnabled; });
  return {};
}

Outcome setCondition(Self self, Words words) {
  const auto parts = splitWord(words.rest);
  self.session.change(number(parts.first), [&](UserBreakpoint& each) {
    if (each.kind > Breakpoint::Kind::Write) fail("what is caught takes no condition");
    each.condition = parts.second;
  });
  return {};
}

Outcome run(Self self, Words words) {
  if (!words.rest.empty())
    fail("give the program's arguments on lockstep's command line, after --");
  self.session.start();
  return {.moves = 1};
}

Outcome start(Self self, Words words) {
  self.session.add({{Breakpoint::Kind::Function}, true, true});
  return run(self, words);
}

template <To kGoal, bool kIsBackward = false>
Outcome move(Self self, Words words) {
  const unsigned count = number(words.rest, 1);
  if (count == 0) return {};
  self.session.resume(kGoal, kIsBackward);
  self.showsInstruction = kGoal == To::Instruction || kGoal == To::InstructionHere;
  return {.moves = count};
}

Outcome advance(Self self, Words words) {
  if (words.rest.empty()) fail("name a line or a function");
  const Halt& halt = self.session.halt();
  const Dim3 block = halt.grid.position(self.session.focus().block);
  setBreakpoint<true>(
      self, {"", fmt::format("{} if gl_LocalInvocationIndex == {} && blockIdx.x == {} && "
                             "blockIdx.y == {} && blockIdx.z == {}",
                             words.rest, self.session.focus().thread, block.x, block.y, block.z)});
  return move<To::Breakpoint>(self, {});
}

Outcome findLastWrite(Self self, Words words) {
  self.session.resume(To::Write, /*isBackward=*/true, words.rest);
  self.showsInstruction = true;
  return {.moves = 1};
}

/// A flat index, or X,Y[,Z].
uint64_t indexIn(Dim3 extent, const std::string& text, std::string_view what) {
  const std::string plain = replaceAll(replaceAll(text, "(", ""), ")", "");
  const std::vector<std::string_view> parts = split(plain, ',');
  const auto part = [&](size_t axis) -> uint64_t {
    return axis < parts.size() ? number(parts[axis]) : 0;
  };
  const uint64_t index = part(0) + extent.x * (part(1) + extent.y * part(2));
  if (parts.size() > 3 || index >= extent.volume() ||
      (parts.size() > 1 && (part(0) >= extent.x || part(1) >= extent.y)))
    fail("there is no {} {}; the last is {}", what, text,
         describePosition(extent, extent.volume() - 1));
  return index;
}

Outcome choose(Self self, const std::string& text) {
  const Halt& halt = self.session.halt();
  debug::Focus focus = self.session.focus();
  for (std::string rest = replaceAll(text, ", ", ","); !rest.empty();) {
    const auto [what, more] = splitWord(rest);
    const auto [position, after] = splitWord(more);
    rest = after;
    if (!isAmong(what, "thread block")) fail("expected 'thread' or 'block', not '{}'", what);
    if (position.empty()) break;
    if (what == "block") focus.block = indexIn(halt.grid, position, what);
    if (what == "thread") focus.thread = indexIn(halt.block, position, what);
  }
  if (self.session.goTo(focus.block, focus.thread)) return {.moves = 1};
  return {self.views.thread() + self.views.frame()};
}

Outcome chooseFrame(Self self, int64_t index) {
  const Json frames = self.session.stackOf(self.session.focus().thread);
  if (index < 0 || index >= std::ssize(frames)) fail("there is no such frame");
  self.session.choose(frames[index].at("focus"));
  return {self.views.frame()};
}

std::string valueOf(Self self, Words words) {
  const Json value =
      self.session.ask({{"do", "value"}, {"expression", words.rest}, {"format", letterOf(words)}});
  const std::string type = value.value("isPointer", false) && words.format.empty()
                               ? fmt::format("({}) ", value.at("type").get<std::string>())
                               : "";
  return report::printable(type + value.at("value").get<std::string>());
}

Outcome print(Self self, Words words) {
  const std::string value = valueOf(self, words);
  return {fmt::format("${} = {}\n", ++self.printed, value)};
}

Outcome printType(Self self, Words words) {
  const Json value = self.session.ask({{"do", "value"}, {"expression", words.rest}});
  std::string members;
  if (value.at("hasParts") && value.at("elements") == 0 && !value.at("isPointer")) {
    for (const Json& part : self.session.ask({{"do", "parts"}, {"expression", words.rest}}))
      members += fmt::format(" {} {};", part.at("type").get<std::string>(),
                             part.at("name").get<std::string>());
  }
  return {report::printable("type = " + value.at("type").get<std::string>() +
                            (members.empty() ? "" : " {" + members + " }")) +
          '\n'};
}

Outcome display(Self self, Words words) {
  debug::parseExpression(words.rest);
  letterOf(words);
  const std::string shown =
      self.session.isAlive() ? fmt::format("{} = {}\n", words.rest, valueOf(self, words)) : "";
  self.displays.push_back(words);
  return {shown};
}

Outcome undisplay(Self self, Words /*words*/) {
  self.displays.clear();
  return {};
}

Outcome examine(Self self, Words words) {
  constexpr std::string_view kSizes = "bhwg";
  const size_t digits = std::min(words.format.find_first_not_of("0123456789"), words.format.size());
  const unsigned count = number(words.format.substr(0, digits), 1);
  unsigned bytes = 4;
  std::string letter = "x";
  for (const char each : words.format.substr(digits)) {
    if (each == 'i') return {self.views.code(count / 2)};
    if (kSizes.find(each) != std::string_view::npos) {
      bytes = 1U << kSizes.find(each);
    } else {
      letter = letterOf({{each}, ""});
    }
  }
  return {self.views.memory(words.rest, count, bytes, letter)};
}

Outcome showLanes(Self self, Words words) {
  std::vector<std::string> expressions;
  for (const std::string_view each : split(words.rest, ',')) {
    if (!trim(each).empty()) expressions.emplace_back(trim(each));
  }
  return {self.views.lanes(expressions, letterOf(words))};
}

Outcome info(Self self, Words words) {
  const auto [subject, rest] = splitWord(words.rest);
  const auto is = [&subject](std::string_view name) {
    return !subject.empty() && name.starts_with(subject);
  };
  if (is("args")) return {self.views.variables(/*wantsParameters=*/true)};
  if (is("locals")) return {self.views.variables(/*wantsParameters=*/false)};
  if (is("registers")) return {self.views.registers(rest)};
  if (is("breakpoints") || (subject.size() > 2 && is("watchpoints")))
    return {self.views.breakpoints()};
  if (is("waves") || is("warps") || is("threads")) return {self.views.waves()};
  fail("info takes one of: args, locals, registers, waves, breakpoints");
}

Outcome killSubject(Self self, Words /*words*/) {
  self.session.kill();
  return {};
}

Outcome help(Self self, Words words);

struct Command {
  std::string_view names;  ///< The first may be cut short; the others stand as they are.
  std::string_view arguments;
  std::string_view help;
  Outcome (*perform)(Self, Words);
};

// clang-format off
constexpr auto kCommands = std::to_array<Command>({
    {"break b", "PLACE [if C]", "stop at LINE, FILE:LINE, a kernel or a function", setBreakpoint<false>},
    {"tbreak", "PLACE [if C]", "the same, once", setBreakpoint<true>},
    {"watch", "EXPR [if C]", "stop after each write to it", watch},
    {"catch", "nan|fault|finding", "stop at a launch's first NaN, a fault, or a finding of check", catchEvent},
    {"condition", "N [C]", "change a breakpoint's condition", setCondition},
    {"delete d", "[N...]", "remove breakpoints", remove},
    {"disable", "[N...]", "switch them off", enable<false>},
    {"enable", "[N...]", "and on", enable<true>},
    {"run r", "", "build and run the program from its start", run},
    {"start", "", "the same, and stop in the first kernel", start},
    {"continue c", "", "run on to a breakpoint", move<To::Breakpoint>},
    {"step s", "[N]", "run the thread to its next line, into calls", move<To::Line>},
    {"next n", "[N]", "the same, over calls", move<To::LineHere>},
    {"stepi si", "[N]", "run the thread to its next instruction", move<To::Instruction>},
    {"nexti ni", "[N]", "the same, over calls", move<To::InstructionHere>},
    {"finish", "", "run until the function returns", move<To::Caller>},
    {"advance until u", "PLACE", "run until this thread comes there", advance},
    {"reverse-continue rc", "", "the same, backwards", move<To::Breakpoint, true>},
    {"reverse-step rs", "[N]", "", move<To::Line, true>},
    {"reverse-next rn", "[N]", "", move<To::LineHere, true>},
    {"reverse-stepi rsi", "[N]", "", move<To::Instruction, true>},
    {"reverse-nexti rni", "[N]", "", move<To::InstructionHere, true>},
    {"reverse-finish", "", "", move<To::Caller, true>},
    {"last-write", "EXPR", "go back to the last write to it, by any thread", findLastWrite},
    {"thread t", "[T] [block B]", "choose a thread, by N or X,Y,Z; the launch moves to where it lives",
     [](Self self, Words words) { return choose(self, "thread " + words.rest); }},
    {"block", "B [thread T]", "the same", [](Self self, Words words) { return choose(self, "block " + words.rest); }},
    {"backtrace bt where", "", "show the thread's calls", [](Self self, Words) { return Outcome{self.views.stack()}; }},
    {"frame f", "[N]", "choose one", [](Self self, Words words) { return chooseFrame(self, number(words.rest, self.session.frame())); }},
    {"up", "[N]", "", [](Self self, Words words) { return chooseFrame(self, int64_t{self.session.frame()} + number(words.rest, 1)); }},
    {"down", "[N]", "", [](Self self, Words words) { return chooseFrame(self, int64_t{self.session.frame()} - number(words.rest, 1)); }},
    {"print p", "EXPR", "show a value; print/x, /d, /u, /t and /f choose a format", print},
    {"lanes", "EXPR[, ...]", "show values for each lane of the wave", showLanes},
    {"ptype whatis", "EXPR", "show a type", printType},
    {"display", "EXPR", "show a value at each stop", display},
    {"undisplay", "", "show none", undisplay},
    {"x", "ADDRESS", "show memory, as in x/8fw $shared", examine},
    {"info i", "WHAT", "show args, locals, registers, waves or breakpoints", info},
    {"list l", "[LINE]", "show the source", [](Self self, Words words) { return Outcome{self.views.source(number(words.rest, 0))}; }},
    {"disassemble", "[N]", "show the N instructions on either side", [](Self self, Words words) { return Outcome{self.views.code(number(words.rest, 8))}; }},
    {"kill", "", "end the program", killSubject},
    {"help h", "", "", help},
    {"quit q exit", "", "", [](Self, Words) { return Outcome{.quits = true}; }},
});
// clang-format on

Outcome help(Self /*self*/, Words words) {
  std::string text;
  for (const Command& each : kCommands) {
    if (!contains(each.names, words.rest)) continue;
    const std::string usage =
        fmt::format("{} {}", replaceAll(each.names, " ", ", "), each.arguments);
    text += fmt::format("  {}\n", trim(fmt::format("{:28}{}", usage, each.help)));
  }
  return {text};
}

const Command& findCommand(const std::string& word) {
  std::vector<std::string> all, fitting;
  const Command* found = nullptr;
  for (const Command& each : kCommands) {
    if (isAmong(word, each.names)) return each;
    all.push_back(splitWord(each.names).first);
    if (!all.back().starts_with(word)) continue;
    fitting.push_back(all.back());
    found = &each;
  }
  if (found == nullptr)
    fail("there is no command '{}'; did you mean '{}'? 'help' lists them", word,
         nearest(word, all));
  if (fitting.size() > 1) fail("'{}' may be any of: {}", word, join(fitting, ", "));
  return *found;
}

}  // namespace

Outcome DebugCommands::execute(std::string_view line) {
  auto [name, rest] = splitWord(line, " \t/");
  if (name.starts_with('#') || (name.empty() && rest.empty())) return {};
  std::string format;
  if (rest.starts_with('/') && !contains(splitWord(rest).first, ":"))
    std::tie(format, rest) = splitWord(rest.substr(1));
  showsInstruction = false;
  return findCommand(name).perform(*this, {format, rest});
}

std::string DebugCommands::describeStop() {
  std::string text = views.stop();
  const Json frame = views.currentFrame();
  if ((showsInstruction || session.halt().stop.reason == Stop::Reason::Nan) && !frame.is_null() &&
      frame.at("line") != 0)
    text += views.code(0);
  for (const DebugCommands::Words& each : displays) {
    try {
      text += fmt::format("{} = {}\n", each.rest, valueOf(*this, each));
    } catch (const Error& error) {
      text += fmt::format("{} = <{}>\n", each.rest, error.what());
    }
  }
  return text;
}

}  // namespace lockstep::cli
