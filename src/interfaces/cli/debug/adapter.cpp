// The protocol's threads are those of the block that has stopped, numbered from 1.
#include "interfaces/cli/debug/adapter.h"

#include "interfaces/cli/debug/adapter_stream.h"
#include "interfaces/cli/debug/commands.h"
#include "support/error.h"
#include "support/kernel_names.h"

namespace lockstep::cli {
namespace {

using Kind = Breakpoint::Kind;
using To = Goal::Kind;

constexpr std::string_view kCommandPrefix = "-exec ";

struct Filter {
  std::string_view id;
  std::string_view label;
  Kind kind;
};

constexpr auto kFilters = std::to_array<Filter>({{"fault", "Faults", Kind::Fault},
                                                 {"nan", "The first NaN", Kind::Nan},
                                                 {"finding", "Findings of check", Kind::Finding}});

/// By Stop::Reason.
constexpr std::array kReasons{"step",      "breakpoint", "data breakpoint",
                              "exception", "exception",  "exception",
                              "pause",     "entry",      "step"};

class Adapter {
 public:
  explicit Adapter(const Arguments& arguments)
      : session_(arguments, Subject::Streams::Captured,
                 {[this](const std::string& text) { show(text + '\n', "console"); },
                  [this](const std::string& text, bool isError) {
                    show(text, isError ? "stderr" : "stdout");
                  },
                  [this](const Breakpoint& moved, unsigned line) { tellOfMove(moved, line); }}) {}

  void serve() {
    while (!isOver_) {
      if ((session_.isRunning() || isMoving_) && (!stream_.hasInput() || !session_.isRunning())) {
        const Session::Event event = session_.wait(STDIN_FILENO);
        isMoving_ = false;
        if (event == Session::Event::Stopped) tellOfStop();
        if (event == Session::Event::Exited) tellOfExit();
        if (event != Session::Event::Input) continue;
      }
      const std::optional<Json> request = stream_.receive();
      if (!request) return;
      answer(*request);
    }
  }

 private:
  /// What a frame's id or a variable's reference stands for. They last until the next stop.
  struct Handle {
    debug::Focus focus;
    std::string query = {};
    std::string expression = {};
  };

  void answer(const Json& request) {
    Json response{{"type", "response"},
                  {"request_seq", request.value("seq", Json(0))},
                  {"command", request.value("command", Json(""))},
                  {"success", true}};
    try {
      const Json given = request.value("arguments", Json());
      const Json body = perform(request.at("command"), given.is_null() ? Json::object() : given);
      response["body"] = body.is_null() ? Json::object() : body;
    } catch (const std::exception& error) {
      response.update({{"success", false}, {"message", error.what()}, {"body", Json::object()}});
    }
    stream_.send(response);
    if (response["command"] == "initialize") tell("initialized");
    if (response["command"] == "terminate") tell("terminated");
  }

  Json perform(const std::string& command, const Json& given) {
    static const std::map<std::string_view, Json (Adapter::*)(const Json&)> kHandlers{
        {"initialize", &Adapter::initialize},
        {"launch", &Adapter::launch},
        {"configurationDone", &Adapter::configurationDone},
        {"setBreakpoints", &Adapter::setBreakpoints},
        {"setFunctionBreakpoints", &Adapter::setFunctionBreakpoints},
        {"setExceptionBreakpoints", &Adapter::setExceptionBreakpoints},
        {"dataBreakpointInfo", &Adapter::dataBreakpointInfo},
        {"setDataBreakpoints", &Adapter::setDataBreakpoints},
        {"threads", &Adapter::threads},
        {"stackTrace", &Adapter::stackTrace},
        {"scopes", &Adapter::scopes},
        {"variables", &Adapter::variables},
        {"evaluate", &Adapter::evaluate},
        {"continue", &Adapter::move<To::Breakpoint, false>},
        {"reverseContinue", &Adapter::move<To::Breakpoint, true>},
        {"next", &Adapter::move<To::LineHere, false>},
        {"stepBack", &Adapter::move<To::LineHere, true>},
        {"stepIn", &Adapter::move<To::Line, false>},
        {"stepOut", &Adapter::move<To::Caller, false>},
        {"pause", &Adapter::pause},
        {"terminate", &Adapter::terminate},
        {"disconnect", &Adapter::disconnect}};
    const auto found = kHandlers.find(command);
    if (found == kHandlers.end()) fail("the request '{}' is not supported", command);
    return (this->*found->second)(given);
  }

  void tell(const char* event, Json body = Json::object()) {
    stream_.send({{"type", "event"}, {"event", event}, {"body", std::move(body)}});
  }
  void show(const std::string& text, const char* category) {
    tell("output", {{"category", category}, {"output", text}});
  }

  void tellOfMove(const Breakpoint& moved, unsigned line) {
    tell("breakpoint",
         {{"reason", "changed"},
          {"breakpoint", {{"id", moved.id}, {"verified", true}, {"line", line - lineShift_}}}});
  }

  void tellOfStop() {
    const Halt& halt = session_.halt();
    handles_.clear();
    const std::string why = describeReason(halt);
    if (!halt.stop.detail.empty() || halt.stop.reason > Stop::Reason::Breakpoint)
      show(why + '\n', "console");
    Json body{{"reason", kReasons.at(static_cast<size_t>(halt.stop.reason))},
              {"threadId", halt.stop.focus.thread + 1},
              {"allThreadsStopped", true},
              {"text", why}};
    if (halt.stop.breakpoint != 0) body["hitBreakpointIds"] = {halt.stop.breakpoint};
    tell("stopped", body);
  }

  void tellOfExit() {
    tell("exited", {{"exitCode", session_.exitStatus().value_or(0)}});
    tell("terminated");
  }

  Json initialize(const Json& given) {
    lineShift_ = given.value("linesStartAt1", true) ? 0 : 1;
    Json filters = Json::array();
    for (const Filter& each : kFilters)
      filters.push_back({{"filter", each.id}, {"label", each.label}});
    return {{"supportsConfigurationDoneRequest", true},
            {"supportsConditionalBreakpoints", true},
            {"supportsFunctionBreakpoints", true},
            {"supportsDataBreakpoints", true},
            {"supportsStepBack", true},
            {"supportsSteppingGranularity", true},
            {"supportsEvaluateForHovers", true},
            {"supportsValueFormattingOptions", true},
            {"supportsTerminateRequest", true},
            {"exceptionBreakpointFilters", filters}};
  }

  Json launch(const Json& given) {
    if (given.value("stopOnEntry", false)) session_.add({{Kind::Function}, true, true});
    for (const std::string& line : session_.arguments().debugCommands) commands_.execute(line);
    isLaunched_ = true;
    return startIfReady();
  }

  Json configurationDone(const Json& /*given*/) {
    isConfigured_ = true;
    return startIfReady();
  }

  Json startIfReady() {
    if (isLaunched_ && isConfigured_) session_.start();
    return {};
  }

  /// The editor sends each group whole. A breakpoint finds its code only when a kernel is launched.
  Json replace(const std::string& group, const Json& wanted,
               const std::function<Breakpoint(const Json&)>& make) {
    for (const unsigned id : std::exchange(groups_[group], {})) {
      if (std::ranges::count(session_.breakpoints(), id, &UserBreakpoint::id) != 0)
        session_.remove(id);
    }
    Json made = Json::array();
    for (const Json& each : wanted) {
      Json& entry = made.emplace_back(Json{{"verified", true}});
      if (each.contains("line")) entry["line"] = each["line"];
      try {
        Breakpoint breakpoint = make(each);
        if (each.contains("condition") && each["condition"].is_string())
          breakpoint.condition = each["condition"];
        entry["id"] = groups_[group].emplace_back(session_.add({breakpoint}));
      } catch (const Error& error) {
        entry.update({{"verified", false}, {"message", error.what()}});
      }
    }
    return {{"breakpoints", made}};
  }

  Json setBreakpoints(const Json& given) {
    const std::string path = given.at("source").at("path");
    return replace("file " + path, given.value("breakpoints", Json()), [&](const Json& each) {
      return Breakpoint{Kind::Line, path, each.at("line").get<unsigned>() + lineShift_};
    });
  }

  Json setFunctionBreakpoints(const Json& given) {
    return replace("functions", given.at("breakpoints"),
                   [](const Json& each) { return Breakpoint{Kind::Function, each.at("name")}; });
  }

  Json setExceptionBreakpoints(const Json& given) {
    return replace("filters", given.at("filters"), [](const Json& each) {
      const auto* found = std::ranges::find(kFilters, each.get<std::string>(), &Filter::id);
      if (found == kFilters.end()) fail("there is no such filter");
      return Breakpoint{found->kind};
    });
  }

  Json dataBreakpointInfo(const Json& given) try {
    Handle handle = handleAt(given.value("variablesReference", given.value("frameId", size_t{0})));
    const std::string name = given.at("name");
    const std::string expression =
        handle.expression.empty()
            ? name
            : fmt::format("({}){}{}", handle.expression, name.starts_with('[') ? "" : ".", name);
    const Json target =
        session_.ask({{"do", "target"}, {"expression", expression}, {"focus", handle.focus}});
    return {{"dataId", debug::print({expression, target})},
            {"description", expression},
            {"accessTypes", {"write"}}};
  } catch (const Error& error) {
    return {{"dataId", nullptr}, {"description", error.what()}};
  }

  Json setDataBreakpoints(const Json& given) {
    return replace("data", given.at("breakpoints"), [](const Json& each) {
      const Json id = Json::parse(each.at("dataId").get<std::string>());
      return Breakpoint{.kind = Kind::Write, .name = id.at(0), .target = id.at(1)};
    });
  }

  Json threads(const Json& /*given*/) {
    Json all = Json::array();
    if (!session_.isAlive() || session_.isRunning())
      return {{"threads", Json::array({{{"id", 1}, {"name", "GPU"}}})}};
    const Halt& halt = session_.halt();
    for (uint32_t thread = 0; thread < halt.block.volume(); ++thread)
      all.push_back({{"id", thread + 1},
                     {"name", fmt::format("block {} thread {}",
                                          describePosition(halt.grid, session_.focus().block),
                                          describePosition(halt.block, thread))}});
    return {{"threads", all}};
  }

  size_t newHandle(Handle handle) {
    handles_.push_back(std::move(handle));
    return handles_.size();
  }

  /// For 0, the chosen frame.
  Handle handleAt(size_t id) const {
    if (id > handles_.size()) fail("that reference is from an earlier stop");
    return id == 0 ? Handle{session_.focus()} : handles_[id - 1];
  }

  Json stackTrace(const Json& given) {
    const Json frames = session_.stackOf(given.at("threadId").get<uint32_t>() - 1);
    const size_t levels = given.value("levels", size_t{0});
    Json all = Json::array();
    for (size_t index = given.value("startFrame", size_t{0});
         index < frames.size() && (levels == 0 || all.size() < levels); ++index) {
      const Json& frame = frames[index];
      Json& entry =
          all.emplace_back(Json{{"id", newHandle({frame.at("focus")})},
                                {"name", abbreviate(frame.at("function").get<std::string>())},
                                {"line", 0},
                                {"column", 0}});
      const std::filesystem::path file = frame.at("file").get<std::string>();
      if (frame.at("line") == 0) continue;
      entry.update(
          {{"line", frame.at("line").get<unsigned>() - lineShift_},
           {"column", 1},
           {"source", {{"name", file.filename()}, {"path", std::filesystem::absolute(file)}}}});
    }
    return {{"stackFrames", all}, {"totalFrames", frames.size()}};
  }

  Json scopes(const Json& given) {
    const debug::Focus focus = handleAt(given.at("frameId")).focus;
    const auto scope = [&](const char* name, const char* hint, const char* query) {
      return Json{{"name", name},
                  {"presentationHint", hint},
                  {"variablesReference", newHandle({focus, query})},
                  {"expensive", false}};
    };
    return {
        {"scopes",
         {scope("Locals", "locals", "variables"), scope("Registers", "registers", "registers")}}};
  }

  Json ask(const Handle& handle, const Json& given) {
    const bool isHex = given.value("format", Json::object()).value("hex", false);
    Json request{{"do", handle.query},
                 {"focus", handle.focus},
                 {"expression", handle.expression},
                 {"most", 16},
                 {"format", isHex ? "x" : ""},
                 {"first", given.value("start", uint64_t{0})}};
    if (given.value("count", 0) != 0) request["count"] = given["count"];
    return session_.ask(request);
  }

  Json describe(const Json& value, debug::Focus focus, const char* key) {
    Json entry{{key, value.at("value")},
               {"type", value.at("type")},
               {"variablesReference",
                value.at("hasParts") ? newHandle({focus, "parts", value.at("expression")}) : 0}};
    if (value.value("elements", uint64_t{0}) != 0)
      entry["indexedVariables"] = std::min<uint64_t>(value["elements"].get<uint64_t>(), INT32_MAX);
    return entry;
  }

  Json variables(const Json& given) {
    const Handle handle = handleAt(given.at("variablesReference"));
    Json all = Json::array();
    for (const Json& value : ask(handle, given)) {
      const bool isIndexed = value.at("name").get<std::string>().starts_with('[');
      if (given.value("filter", "") == (isIndexed ? "named" : "indexed")) continue;
      all.emplace_back(describe(value, handle.focus, "value"))
          .update({{"name", value.at("name")}, {"evaluateName", value.at("expression")}});
    }
    return {{"variables", all}};
  }

  Json evaluate(const Json& given) {
    const std::string text = given.at("expression");
    const debug::Focus focus = handleAt(given.value("frameId", size_t{0})).focus;
    if (!text.starts_with(kCommandPrefix))
      return describe(ask({focus, "value", text}, given), focus, "result");
    session_.choose(focus);
    const DebugCommands::Outcome outcome = commands_.execute(text.substr(kCommandPrefix.size()));
    isMoving_ = outcome.moves != 0;
    if (!session_.isAlive()) tell("terminated");
    return {{"result", outcome.text}, {"variablesReference", 0}};
  }

  template <To kGoal, bool kIsBackward>
  Json move(const Json& given) {
    const debug::Focus stop = session_.halt().stop.focus;
    const uint32_t thread = given.value("threadId", stop.thread + 1) - 1;
    if (kGoal != To::Breakpoint) {
      const Json frames = session_.stackOf(thread);
      session_.choose(frames.empty() ? debug::Focus{session_.focus().block, thread}
                                     : frames[0].at("focus").get<debug::Focus>());
    }
    const bool isFine = given.value("granularity", "") == "instruction";
    session_.resume(isFine && kGoal == To::Line       ? To::Instruction
                    : isFine && kGoal == To::LineHere ? To::InstructionHere
                                                      : kGoal,
                    kIsBackward);
    isMoving_ = true;
    return kGoal == To::Breakpoint && !kIsBackward ? Json{{"allThreadsContinued", true}} : Json();
  }

  Json pause(const Json& /*given*/) {
    session_.pause();
    return {};
  }

  Json terminate(const Json& /*given*/) {
    session_.kill();
    return {};
  }

  Json disconnect(const Json& given) {
    isOver_ = true;
    return terminate(given);
  }

  AdapterStream stream_;
  Session session_;
  DebugCommands commands_{session_};
  std::map<std::string, std::vector<unsigned>> groups_;
  std::vector<Handle> handles_;
  unsigned lineShift_ = 0;
  bool isLaunched_ = false;
  bool isConfigured_ = false;
  bool isMoving_ = false;
  bool isOver_ = false;
};

}  // namespace

int runAdapter(const Arguments& arguments) {
  Adapter(arguments).serve();
  return 0;
}

}  // namespace lockstep::cli
