#include "compiler/program.h"

#include <algorithm>
#include <future>

#include "compiler/clang/clang.h"
#include "compiler/device_code.h"
#include "compiler/linking/archive.h"
#include "compiler/linking/host_object.h"
#include "compiler/linking/linker.h"
#include "compiler/parallel.h"
#include "compiler/rust/rustc.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

std::string embedModule(std::string object, std::string_view section, const std::string& module) {
  if (!findSection(object, section)) return object;
  // clang registers the module after the source's own constructors, which may launch kernels. And
  // the runtime is given no length, so PTX needs a terminator.
  return replaceSection(runLastConstructorFirst(std::move(object)), section, module + '\0');
}

bool hasManagedVariables(const Session& session, std::string_view module) {
  return !session.isAmd() && contains(module, ".attribute(.managed)");
}

/// Host code that uses CUDA's managed variables takes a detour through the optimizer plugin.
std::string compileManagedHostCode(Session& session, const Input& input) {
  const IrModule host{input.name, compileHostCodeToBitcode(session, input), true};
  return compileHostIr(session, redirectManagedVariables(session, host));
}

std::string compileBothSides(Session& session, const Input& input) {
  const bool relocatable = session.options().relocatable;
  // Relocatable host code may use a managed variable of which this source's device code knows
  // nothing.
  const auto compileHost =
      relocatable && !session.isAmd() ? compileManagedHostCode : compileHostCode;
  std::future<std::string> host =
      std::async(std::launch::async, [&] { return compileHost(session, input); });
  IrModule device = toLlvm(session, input);
  if (relocatable) {
    return embedRelocatableCode(
        host.get(), {std::string(session.target().name), session.waveSize(), device.bytes});
  }
  const std::string module =
      compileModules(session, {std::move(device)}, Emit::Module, input.stem());
  std::string object = host.get();
  if (hasManagedVariables(session, module)) object = compileManagedHostCode(session, input);
  return embedModule(std::move(object), session.isAmd() ? kAmdModuleSection : kNvidiaModuleSection,
                     module);
}

/// That of the objects, of all members of the archives among them, and of those that -l names.
std::vector<IrModule> relocatableModules(const Session& session, std::vector<Input> objects) {
  for (const auto& archive : archivesNamedBy(session.options().linkOptions)) {
    objects.push_back(readInput({archive}));
  }
  std::vector<IrModule> modules;
  for (const Input& object : objects) {
    for (const std::string_view member : membersOf(object.contents)) {
      std::optional<RelocatableCode> code = findRelocatableCode(member);
      if (!code || std::ranges::count(modules, code->bitcode, &IrModule::bytes) != 0) continue;
      if (code->target != session.target().name) {
        fail("'{}' was built for {}, not {}; give all parts of a program the same --target",
             object.name, code->target, session.target().name);
      }
      modules.push_back({object.name, std::move(code->bitcode), true, true});
    }
  }
  return modules;
}

std::vector<Input> buildObjects(Session& session, const std::vector<Input>& inputs) {
  return forEachInParallel(inputs, [&](const Input& input) { return buildObject(session, input); });
}

/// An object with one module made of all relocatable device code, if there is any.
std::optional<Input> linkDeviceCode(Session& session, const std::vector<Input>& objects) {
  std::vector<IrModule> modules = relocatableModules(session, objects);
  if (modules.empty()) return std::nullopt;
  const std::string module =
      compileModules(session, std::move(modules), Emit::Module, objects.front().stem());
  const Input startUp = readInput({shareFolder() / "lib/device_link.c"});
  return Input{startUp.name, Language::LinkerInput,
               embedModule(compileHostCode(session, startUp), kLinkedModuleSection, module), false};
}

}  // namespace

Input buildObject(Session& session, const Input& input) {
  if (input.language == Language::LinkerInput) return input;
  if (input.language == Language::Rust) {
    return {input.name, Language::LinkerInput, buildRustObject(session, input), false};
  }
  if (!input.isHostOnly() && !input.isSingleSource()) {
    fail(
        "'{}' is device code alone; run one of its kernels with --kernel, or build it with --emit "
        "module",
        input.name);
  }
  std::string object =
      input.isSingleSource() ? compileBothSides(session, input) : compileHostCode(session, input);
  session.keep(input.stem() + ".host.o", object);
  return {input.name, Language::LinkerInput, std::move(object), false};
}

std::string buildDeviceLink(Session& session, const std::vector<Input>& inputs) {
  if (std::optional<Input> device = linkDeviceCode(session, buildObjects(session, inputs)))
    return std::move(device->contents);
  return compileHostCode(session, readInput({"empty.c", ""}));
}

std::string buildProgram(Session& session, const std::vector<Input>& inputs) {
  for (const Input& input : inputs) {
    if (input.language != Language::Rust) continue;
    if (inputs.size() == 1) return buildRustProgram(session, input);
    fail("a Rust program is built from '{}' alone; bring in other files with `mod`", input.name);
  }
  std::vector<Input> objects = buildObjects(session, inputs);
  if (std::optional<Input> device = linkDeviceCode(session, objects)) {
    // This replaces any earlier device link. Coming first, it keeps one in an archive out too.
    std::erase_if(objects, [](const Input& object) {
      return findSection(object.contents, kLinkedModuleSection).has_value();
    });
    objects.insert(objects.begin(), *std::move(device));
  }
  std::string program = linkProgram(session, objects);
  session.keep(inputs.front().stem() + ".out", program, true);
  return program;
}

}  // namespace lockstep::compiler
