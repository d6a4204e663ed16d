#include "compiler/spirv/translation.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "compiler/function_marks.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/kernel_names.h"
#include "support/text.h"

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

constexpr size_t kMostInstructions = 2'000'000;
constexpr unsigned kMostThreads = 1024;
constexpr unsigned kDeepestBlock = 64;

const Instruction& chooseEntryPoint(const Module& module, const std::string& wanted) {
  std::vector<const Instruction*> chosen;
  std::vector<std::string> names;
  for (const Instruction& entry : module.entryPoints) {
    if (entry[0] != ExecutionModelGLCompute) continue;
    names.push_back(entry.textAt(2));
    if (wanted.empty() || wanted == names.back()) chosen.push_back(&entry);
  }
  if (names.empty()) fail("there is no compute shader here, and no other stage is supported");
  if (chosen.empty()) fail("there is no entry point '{}'; there is {}", wanted, join(names, ", "));
  if (chosen.size() > 1)
    fail("choose one of the entry points with --kernel: {}", join(names, ", "));
  return *chosen.front();
}

/// A program's shaders are all called main, so a driver's are named after their files.
std::string symbolFor(const Translation& t, const Instruction& entry) {
  std::string name = entry.textAt(2);
  if (t.request.options.isForDriver && name == "main") {
    const std::string file = t.module.locate(t.module.firstLineOf(entry[1])).file;
    name = file != t.module.name && file != "stdin"
               ? std::filesystem::path(file).stem().string()
               : "main_" + hashOf(t.request.bytes).substr(0, 6);
  }
  return name.empty() ? "main" : identifierFrom(name);
}

void readModes(Translation& t, Id function) {
  std::array<unsigned, 3>& size = t.interface.blockSize;
  for (const Instruction& mode : t.module.modes) {
    if (mode[0] != function) continue;
    for (size_t axis = 0; axis < size.size(); ++axis) {
      if (mode[1] == ExecutionModeLocalSize) size[axis] = mode[2 + axis];
      if (mode[1] == ExecutionModeLocalSizeId) size[axis] = t.number(mode[2 + axis]);
    }
    if (mode[1] == ExecutionModeDenormFlushToZero) t.floatModes[mode[2]].flushes = true;
    if (mode[1] == ExecutionModeRoundingModeRTZ) t.floatModes[mode[2]].roundsToZero = true;
  }
  for (const Instruction& global : t.module.globals) {
    if (global.op == OpVariable ||
        t.module.decoration(global.result, DecorationBuiltIn) != BuiltInWorkgroupSize)
      continue;
    for (size_t axis = 0; axis < size.size(); ++axis)
      size[axis] = t.valueOf(global.result).leaves.at(axis).bits.value();
  }
  if (std::ranges::max(size) > kMostThreads || t.blockThreads() > kMostThreads ||
      t.blockThreads() == 0 || size[2] > kDeepestBlock) {
    fail(
        "a work-group of {} x {} x {} is not possible: it has 1 to {} invocations, and at most {} "
        "in z",
        size[0], size[1], size[2], kMostThreads, kDeepestBlock);
  }
}

void rejectUnknownConstants(const Translation& t) {
  std::set<uint32_t> known;
  for (const Instruction& global : t.module.globals) {
    if (const auto id = t.module.decoration(global.result, DecorationSpecId)) known.insert(*id);
  }
  for (const auto& [id, text] : t.request.options.constants) {
    if (!known.contains(id) && !t.request.options.isForDriver)
      fail("there is no specialisation constant with the id {}", id);
  }
}

std::string kernelHeader(Translation& t) {
  const auto [x, y, z] = t.interface.blockSize;
  const std::string size =
      t.request.isAmd
          ? fmt::format(R"("amdgpu-flat-work-group-size"="{0},{0}" !reqd_work_group_size {1})",
                        t.blockThreads(),
                        t.code.addMetadata(fmt::format("!{{i32 {}, i32 {}, i32 {}}}", x, y, z)))
          : fmt::format(R"("nvvm.reqntid"="{},{},{}")", x, y, z);
  return fmt::format("define void @{}({}) \"{}\" {}", t.interface.symbol, join(t.parameters, ", "),
                     kKernelMark, size);
}

void translateExtended(Translation& t) {
  const std::string& set = t.module.strings.at((*t.current)[0]);
  if (set == "GLSL.std.450") return translateGlslFunction(t);
  if (set == "NonSemantic.DebugPrintf") return translatePrintf(t);
  if (!set.starts_with("NonSemantic.")) fail("the instructions of {} are not supported", set);
}

std::string translateModule(Translation& t) {
  const Instruction& entry = chooseEntryPoint(t.module, t.request.options.entryPoint);
  t.interface.symbol = symbolFor(t, entry);
  const auto isNamed = [&](const std::string& name) {
    return namesKernel(name, t.interface.symbol);
  };
  t.makesNotes = t.request.forCheck && (t.request.checkedKernels.empty() ||
                                        std::ranges::any_of(t.request.checkedKernels, isNamed));
  rejectUnknownConstants(t);
  if (const SourceLocation start = t.module.locate(t.module.firstLineOf(entry[1])); start.line != 0)
    t.code.startLines(start, t.interface.symbol);
  t.code.atEntry([&] {
    for (const Instruction& global : t.module.globals) {
      if (global.op == OpVariable) {
        t.unusedVariables[global.result] = &global;
      } else if (!t.types.declare(global, [&](Id id) { return t.number(id); })) {
        translate(t, global);
      }
    }
  });
  readModes(t, entry[1]);
  declareParameters(t);
  findTables(t);

  // Only the body shows which shared variables there are to clear.
  const std::string body = t.code.newLabel(), start = t.code.newLabel();
  t.code.startBlock(body);
  translateEntryPoint(t, entry[1]);
  t.code.emit("ret void");
  t.code.startBlock(start);
  zeroSharedVariables(t);
  t.code.jump(body);
  return t.code.finish(kernelHeader(t), start);
}

}  // namespace

Translation::Translation(const Module& source, const ShaderRequest& wanted)
    : module(source),
      request(wanted),
      types(source, wanted.isAmd ? Kind::Buffer : Kind::Global, wanted.waveSize) {}

const Value& Translation::valueOf(Id id) {
  if (const auto found = locals->find(id); found != locals->end()) return found->second;
  if (const auto variable = unusedVariables.extract(id))
    code.atEntry([&] { globals[id] = makeVariable(*this, *variable.mapped()); });
  return globals.at(id);
}

bool Translation::define(Scalars leaves) {
  const Type& type = resultType();
  if (leaves.size() != type.leaves) throw std::out_of_range("the wrong number of components");
  const bool isExplicit =
      isBuffer(type.storage) || type.storage == StorageClassPhysicalStorageBuffer;
  (*locals)[current->result] = {&type, std::move(leaves), {.isExplicit = isExplicit}};
  return true;
}

bool Translation::defineEach(size_t first, size_t count,
                             const std::function<Scalar(const Scalars&)>& leaf) {
  Scalars leaves;
  for (size_t index = 0; index < resultType().leaves; ++index) {
    Scalars inputs;
    for (size_t at = first; at < first + count; ++at) {
      const Scalars& all = operand(at).leaves;
      inputs.push_back(all.at(all.size() == 1 ? 0 : index));
    }
    leaves.push_back(leaf(inputs));
  }
  return define(std::move(leaves));
}

unsigned Translation::blockThreads() const {
  return interface.blockSize[0] * interface.blockSize[1] * interface.blockSize[2];
}

void translate(Translation& t, const Instruction& instruction) {
  const Instruction* const outer = std::exchange(t.current, &instruction);
  if (t.code.size() > kMostInstructions)
    fail("with its calls inlined, the shader has more than {} instructions", kMostInstructions);
  if (instruction.type != 0 && !t.resultType().unsupported.empty() && t.locals != &t.globals)
    fail("{} are not supported", t.resultType().unsupported);
  if (instruction.op == OpExtInst) {
    translateExtended(t);
  } else if (!translateMemory(t) && !translateConstant(t) && !translateComposite(t) &&
             !translateInteger(t) && !translateFloat(t) && !translateAtomic(t) &&
             !translateSubgroup(t) && !translateCooperativeMatrix(t)) {
    fail("{} is not supported", nameOf(instruction.op));
  }
  t.current = outer;
}

}  // namespace lockstep::compiler::spirv

void lockstepTranslateSpirv(const lockstep::compiler::ShaderRequest& request,
                            lockstep::compiler::TranslatedShader& result) {
  using namespace lockstep;
  using namespace lockstep::compiler::spirv;
  Module module(request.name, request.bytes);
  for (auto& [id, text] : module.strings) {
    if (!request.sourceAlias.empty() && text == request.sourceAlias) text = request.name;
  }
  Translation translation(module, request);
  const auto place = [&] {
    return module.locate(translation.current != nullptr ? translation.current->line : Line{});
  };
  const auto failAsMalformed = [&] {
    failAt(place(), "this module is not valid: the operands of {} do not fit",
           translation.current != nullptr ? nameOf(translation.current->op) : "a declaration");
  };
  try {
    result.text = translateModule(translation);
  } catch (const Error& error) {
    failAt(place(), "{}", error.what());
  } catch (const std::out_of_range&) {
    failAsMalformed();
  } catch (const std::bad_optional_access&) {
    failAsMalformed();
  }
  result.interface = std::move(translation.interface);
}
