#include "compiler/rust/kernels.h"

#include "compiler/clang/clang.h"
#include "compiler/device_code.h"
#include "compiler/linking/host_object.h"

namespace lockstep::compiler {

std::string importKernels(const Session& session, const Rustc& rustc, RustImport crates) {
  crates.standardLibraries = rustc.libraries;
  crates.triple = session.triple();
  crates.gpu = session.target().name;
  crates.forDebugger = session.options().forDebugger;
  std::string text;
  loadPlugin<decltype(lockstepImportRust)>("optimizer", "lockstepImportRust")(crates, text);
  return text;
}

std::string objectWithKernels(Session& session, const std::string& name, std::string text,
                              bool givesWay) {
  const std::string module = compileModules(session, {{name, std::move(text), false, true}},
                                            Emit::Module, std::filesystem::path(name).stem());
  const std::string source = readFile(shareFolder() / "lib/rust_module.c");
  const std::string linkage = givesWay ? "#define LINKAGE __attribute__((weak))\n" : "";
  std::string object = compileHostCode(session, readInput({"rust_module.c", linkage + source}));
  object = replaceSection(std::move(object), ".lockstep.rust_image", module + '\0');
  return replaceSection(std::move(object), ".lockstep.rust_driver",
                        (privateLibraryFolder() / "libcuda.so.1").string() + '\0');
}

}  // namespace lockstep::compiler
