#include "tools/debug/queries.h"

#include <fmt/format.h>

#include "support/bits.h"
#include "support/error.h"
#include "tools/debug/evaluate.h"
#include "tools/debug/format.h"
#include "tools/debug/thread_scene.h"

namespace lockstep::debug {
namespace {

constexpr uint64_t kMostParts = 4096;
constexpr size_t kBriefly = 8;

class Query {
 public:
  Query(const Threads& threads, uint64_t launch, const Json& request)
      : threads_(threads),
        map_(threads.map),
        launch_(launch),
        request_(request),
        focus_(request.at("focus")),
        scene_(threads, focus_.thread, focus_.frame),
        letter_(request.value("format", std::string(1, '\0'))[0]) {}

  Json stack() const {
    Json frames = Json::array();
    for (const Frame& frame : framesOf(threads_, focus_.thread)) {
      Json entry = describe(frame);
      entry["arguments"] = arguments(frames.size());
      frames.push_back(std::move(entry));
    }
    if (frames.empty() && threads_.siteOf(focus_.thread) != nullptr)
      frames.push_back(describe(Frame()));
    return frames;
  }

  Json variables() const {
    Json all = Json::array();
    for (const NamedValue& each : scene_.variables()) {
      all.push_back(describe(each.name, each.name, each.value));
      all.back()["isParameter"] = each.isParameter;
    }
    return all;
  }

  Json registers() const {
    Json all = Json::array();
    for (const NamedValue& each : scene_.registers()) {
      all.push_back(describe(each.name, "$" + each.name, each.value));
      all.back()["hex"] = format(scene_, each.value, 'x');
      all.back()["float"] = each.mayBeFloat ? format(scene_, each.value, 'f') : "";
    }
    return all;
  }

  Json value() const {
    const std::string text = request_.at("expression");
    const Value result = evaluate(scene_, parseExpression(text));
    if (isScalar(*result.type)) scene_.bitsOf(result);
    return describe(text, text, result);
  }

  Json parts() const {
    const std::string text = request_.at("expression");
    const bool isPlain = text.find_first_of(" +-*/%&|^<>=!?@(") == std::string::npos;
    Json all = Json::array();
    for (const Part& part : partsOf(scene_, evaluate(scene_, parseExpression(text)),
                                    request_.value("first", uint64_t{0}),
                                    std::min(request_.value("count", kMostParts), kMostParts)))
      all.push_back(
          describe(part.name, (isPlain ? text : "(" + text + ")") + part.suffix, part.value));
    return all;
  }

  Json lanes() const {
    std::vector<Expression> columns;
    for (const std::string text : request_.at("expressions"))
      columns.push_back(parseExpression(text));
    const unsigned depth = threads_.depthOf(focus_.thread) - focus_.frame;
    const uint32_t first = focus_.thread - focus_.thread % threads_.width;
    Json rows = Json::array();
    for (uint32_t thread = first;
         thread < std::min<uint64_t>(first + threads_.width, threads_.launch.block.volume());
         ++thread) {
      const unsigned own = threads_.depthOf(thread);
      const ThreadScene scene(threads_, thread, own > depth ? own - depth : 0);
      Json values = Json::array();
      for (const Expression& column : columns) values.push_back(cell(scene, column, thread));
      rows.push_back({{"thread", thread},
                      {"isActive",
                       (threads_.waves[first / threads_.width].lanes >> (thread - first) & 1) != 0},
                      {"values", values}});
    }
    return rows;
  }

  Json waves() const {
    Json groups = Json::array();
    for (uint32_t thread = 0, firstOfWave = 0; thread < threads_.launch.block.volume(); ++thread) {
      if (thread % threads_.width == 0) firstOfWave = groups.size();
      const Json place = standpoint(thread);
      const auto same = std::find_if(groups.begin() + firstOfWave, groups.end(),
                                     [&](const Json& group) { return group["place"] == place; });
      Json& group = same != groups.end()
                        ? *same
                        : groups.emplace_back(Json{
                              {"wave", thread / threads_.width}, {"lanes", 0}, {"place", place}});
      group["lanes"] = group["lanes"].get<uint64_t>() | uint64_t{1} << thread % threads_.width;
    }
    return groups;
  }

  Json target() const {
    const Value value =
        evaluate(scene_, parseExpression(request_.at("expression").get<std::string>()));
    if (!value.address) fail("that value is not in memory; for an address, write *(int *)ADDRESS");
    std::byte first{};
    scene_.read(*value.address, {&first, 1});
    return Target{*value.address,
                  std::max<uint64_t>(value.type->bytes, 1),
                  isScalar(*value.type) ? value.type->kind : Kind::Void,
                  launch_,
                  focus_.block,
                  focus_.thread};
  }

  Json memory() const {
    const uint64_t start = scene_.bitsOf(scene_.asArray(
        evaluate(scene_, parseExpression(request_.at("expression").get<std::string>()))));
    const uint64_t bytes = request_.at("bytes");
    const DebugType& type = map_.types.number(Kind::Unsigned, bytes);
    Json values = Json::array();
    try {
      while (values.size() < std::min(request_.at("count").get<uint64_t>(), 16 * kMostParts)) {
        const Value read = makeValue(type, scene_.bitsOf({&type, start + values.size() * bytes}));
        values.push_back(letter_ == 'x'
                             ? fmt::format("{:#0{}x}", scene_.bitsOf(read), 2 + 2 * bytes)
                             : format(scene_, read, letter_));
      }
    } catch (const Error&) {
      if (values.empty()) throw;
    }
    return {{"address", start}, {"values", values}};
  }

  Json code() const {
    const Site* site = threads_.siteOf(focus_.thread);
    if (site == nullptr) fail("the thread has not started");
    const auto here = static_cast<int64_t>(map_.listing.indexOf(*site->operation));
    const int64_t around = request_.at("around");
    const auto end = std::min(here + around + 1, std::ssize(map_.listing.instructions()));
    Json all = Json::array();
    for (int64_t index = std::max<int64_t>(here - around, 0); index < end; ++index) {
      const profile::ListedInstruction& each = map_.listing[index];
      const bool isText = map_.program.divergence == ir::Divergence::ByBranch;
      all.push_back({{"position",
                      isText ? std::to_string(each.position) : fmt::format("{:#x}", each.position)},
                     {"text", each.text},
                     {"isHere", index == here}});
    }
    return all;
  }

 private:
  /// Only a register has no type of its own, so that its bits may be a float's.
  char letterFor(std::string_view expression) const {
    return letter_ != 'f' || expression.starts_with('$') || expression.starts_with('%') ? letter_
                                                                                        : '\0';
  }

  Json describe(const std::string& name, const std::string& expression, const Value& given) const {
    Json entry{{"name", name},
               {"expression", expression},
               {"type", given.type->name},
               {"hasParts", false}};
    try {
      const Value value = scene_.resolve(given);
      entry["value"] = format(scene_, value, letterFor(expression), request_.value("most", 200));
      entry["hasParts"] = hasParts(scene_, value);
      entry["elements"] = elementsOf(scene_, value);
      entry["isPointer"] = value.type->kind == Kind::Pointer;
    } catch (const Error& error) {
      entry["value"] = fmt::format("<{}>", error.what());
    }
    return entry;
  }

  Json describe(const Frame& frame) const {
    const SourceLocation place = frame.place ? map_.lines[frame.place->line] : SourceLocation();
    const DebugInfo::Scope* scope =
        frame.place ? &map_.info.scopes[frame.place->function] : nullptr;
    return {{"function", scope != nullptr  ? scope->function
                         : frame.call == 0 ? map_.name.substr(0, map_.name.find('('))
                                           : "(a call)"},
            {"file", place.file},
            {"line", place.file.empty() ? 0 : place.line},
            {"isInlined", scope != nullptr && scope->parent != DebugInfo::kNone},
            {"arguments", ""}};
  }

  std::string arguments(unsigned frame) const {
    const ThreadScene scene(threads_, focus_.thread, frame);
    std::vector<std::string> texts;
    for (const NamedValue& each : scene.variables()) {
      if (each.isParameter && map_.hasNotes)
        texts.push_back(each.name + "=" +
                        (isScalar(*each.value.type) ? format(scene, each.value) : "..."));
    }
    return fmt::format("{}", fmt::join(texts, ", "));
  }

  /// Only for the thread in focus is it an error to lack the value.
  std::string cell(const Scene& scene, const Expression& column, uint32_t thread) const try {
    return format(scene, evaluate(scene, column), letterFor(column.text), kBriefly);
  } catch (const Error&) {
    if (thread == focus_.thread) throw;
    return "-";
  }

  Json standpoint(uint32_t thread) const {
    const Site* site = threads_.siteOf(thread);
    if (site == nullptr || threads_.hasExited(thread))
      return {{"state", site == nullptr ? "not started" : "exited"}};
    const std::vector<Frame> frames = framesOf(threads_, thread);
    Json place = describe(frames.empty() ? Frame() : frames.front());
    const bool isActive =
        (threads_.waves[thread / threads_.width].lanes >> thread % threads_.width & 1) != 0;
    place["state"] = waitsAtBarrier(*site) && isActive &&
                             thread / threads_.width != request_.value("running", UINT32_MAX)
                         ? "at a barrier"
                     : isActive ? "active"
                                : "waiting";
    return place;
  }

  static bool waitsAtBarrier(const Site& mark) {
    for (const ir::Operation* next = mark.operation + 1; next->opcode != ir::Opcode::Mark; ++next) {
      if (next->opcode == ir::Opcode::Barrier) return true;
      if (classOf(*next) == ir::OpcodeClass::Terminator) break;
    }
    return false;
  }

  const Threads& threads_;
  KernelMap& map_;
  uint64_t launch_;
  const Json& request_;
  Focus focus_;
  ThreadScene scene_;
  char letter_;
};

// A value has a name, an expression, a type, its text, and whether it has parts.
constexpr auto kQueries = std::to_array<std::pair<std::string_view, Json (Query::*)() const>>({
    {"stack", &Query::stack},          // -> frames
    {"variables", &Query::variables},  // -> values
    {"registers", &Query::registers},  // -> values
    {"value", &Query::value},          // expression, format -> a value
    {"parts", &Query::parts},          // expression, first, count -> values
    {"lanes", &Query::lanes},          // expressions -> a row for each thread of the wave
    {"waves", &Query::waves},          // -> the groups of lanes that stand together
    {"target", &Query::target},        // expression -> a Target
    {"memory", &Query::memory},        // expression, bytes, count, format -> address, values
    {"code", &Query::code},            // around -> instructions
});

}  // namespace

Json answerQuery(const Threads& threads, uint64_t launch, const Json& request) {
  for (const auto& [name, query] : kQueries) {
    if (request.at("do") == name) return (Query(threads, launch, request).*query)();
  }
  fail("the debugger and the program are of different versions");
}

}  // namespace lockstep::debug
