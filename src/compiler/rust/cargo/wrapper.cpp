// The lockstep crate, and each crate that depends on it, gets a twin for the GPU, which rustc makes
// from the same arguments without optimising. Other crates can have no barriers, so the GPU gets
// the bitcode that their rlibs carry, as it does of `core`.
#include "compiler/rust/cargo/wrapper.h"

#include <algorithm>
#include <set>

#include "compiler/clang/clang_command.h"
#include "compiler/linking/archive.h"
#include "compiler/rust/cargo/invocation.h"
#include "compiler/rust/kernels.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

/// Beside a crate's files, this folder holds its twin and the list of its parts.
constexpr std::string_view kFolder = "lockstep-gpu";

fs::path besides(const fs::path& file, std::string_view extension) {
  return (file.parent_path() / kFolder / file.filename()).replace_extension(extension);
}

/// The files of a crate and its dependencies that the GPU's code comes from.
using Parts = std::set<fs::path>;

bool isOurCrate(const fs::path& part) {
  return part.parent_path().filename() == kFolder && part.extension() == ".rlib";
}

class Crate {
 public:
  Crate(const Command& command, const CargoBuild& build)
      : rustc_(command.front()),
        host_(std::span(command).subspan(1)),
        build_(build),
        rlib_(fs::absolute(host_.valueOf("--out-dir")) / ("lib" + host_.stem() + ".rlib")) {}

  bool makesCode() const {
    return isAmong("link", host_.valueOf("--emit"), ',') && !isOfType("proc-macro");
  }

  int compile() {
    fs::create_directories(besides(rlib_, "").parent_path());
    gatherParts();
    const bool hasTwin = isLockstep() || std::ranges::any_of(parts_, isOurCrate);
    const CapturedRun twin = hasTwin ? runCaptured(twinCommand()) : CapturedRun{};
    if (!twin.status.succeeded()) {
      // Most likely the source is wrong, which Cargo wants to hear in its own format.
      if (const int status = runOnHost()) return status;
      throw Error::fromDiagnostics(twin.errors);
    }
    if (hasTwin && !isLockstep()) addKernels();
    if (!isLibrary()) return runOnHost();
    parts_.insert(!hasTwin ? rlib_ : isLockstep() ? besides(rlib_, ".rlib") : twinBitcode());
    writeFile(besides(rlib_, ".parts"),
              join(std::vector<std::string>(parts_.begin(), parts_.end()), "\n"));
    keepBitcode();
    const int status = runOnHost();
    if (status == 0 && isLockstep()) declareVariables();
    return status;
  }

 private:
  bool isOfType(std::string_view types) const {
    return std::ranges::any_of(host_.valuesOf("--crate-type"),
                               [&](const std::string& type) { return isAmong(type, types); });
  }

  bool isLibrary() const { return isOfType("lib rlib") && !host_.has("--test"); }

  bool isLockstep() const {
    return host_.valueOf("--crate-name") == "lockstep" && isLibrary() &&
           contains(join(host_.valuesOf("--extern"), " "), "lockstep_macros=");
  }

  fs::path twinBitcode() const { return besides(rlib_, "").replace_filename(host_.stem() + ".bc"); }

  static fs::path fileOf(const std::string& external) {
    return external.substr(external.find('=') + 1);
  }

  void gatherParts() {
    for (const std::string& external : host_.valuesOf("--extern")) {
      const fs::path list = besides(fileOf(external), ".parts");
      if (!fs::exists(list)) continue;
      const std::string text = readFile(list);
      for (const std::string_view line : split(text, '\n')) parts_.emplace(line);
    }
  }

  /// `cfg(debug_assertions)` may change a structure, so the twin follows the profile.
  bool hasDebugAssertions() const {
    if (host_.has("-Cdebug-assertions"))
      return !isAmong(host_.valueOf("-Cdebug-assertions"), "n no off false");
    return host_.valueOf("-Copt-level").empty() || host_.valueOf("-Copt-level") == "0";
  }

  Command twinCommand() const {
    RustcInvocation twin = host_;
    twin.remove(
        "--emit --out-dir --extern --error-format --json --cap-lints -l -O -g -Copt-level -Clto "
        "-Cembed-bitcode -Cincremental -Cdebuginfo -Csplit-debuginfo -Cinstrument-coverage "
        "-Cprofile-generate -Cprofile-use -Cdebug-assertions");
    for (const std::string& external : host_.valuesOf("--extern")) {
      const fs::path other = besides(fileOf(external), ".rlib");
      twin.add("--extern", fs::exists(other)
                               ? external.substr(0, external.find('=') + 1) + other.string()
                               : external);
    }
    std::set<fs::path> folders;
    for (const fs::path& part : parts_) folders.insert(part.parent_path());
    for (const fs::path& folder : folders) twin.add("-L", "dependency=" + folder.string());
    if (isLibrary()) twin.remove("--crate-type");
    twin.add("--out-dir", twinBitcode().parent_path());
    // The option would also turn on `core`'s own checks, at every use of a pointer.
    Command command{rustc_, "--cap-lints=allow", "-Cdebug-assertions=off"};
    if (hasDebugAssertions() && !isLockstep())
      append(command, {"--cfg=debug_assertions", "-Coverflow-checks=on"});
    append(command, twin.words());
    append(command, deviceOptions());
    if (isLibrary()) append(command, {"--crate-type=rlib", "--emit=link", "-Clinker-plugin-lto"});
    append(command, isLockstep() ? Command{"--cfg=lockstep_device", "-Coverflow-checks=off"}
                                 : Command{"--emit=llvm-bc", build_.options().forDebugger
                                                                 ? "-Cdebuginfo=2"
                                                                 : "-Cdebuginfo=line-tables-only"});
    return command;
  }

  /// A library has its kernels too, for its doctests, which rustdoc builds without a wrapper.
  void addKernels() {
    const CompileOptions options = build_.options();
    Session session(options, requireTarget(options.target), options.wave64 ? 64 : 32);
    const std::string name = host_.valueOf("--crate-name");
    RustImport crates{.name = name, .bitcode = {readFile(twinBitcode())}};
    for (const fs::path& part : parts_) {
      if (part.extension() == ".bc") {
        crates.bitcode.push_back(readFile(part));
      } else if (isOurCrate(part)) {
        crates.crate = part;
      } else {
        crates.otherCrates.push_back(part);
      }
    }
    std::string text = importKernels(session, requireRustc(session.cache(), rustc_), crates);
    const bool isBundled = isLibrary() || isOfType("staticlib");
    const std::string object = objectWithKernels(session, name, std::move(text), isLibrary());
    const fs::path file = twinBitcode().replace_extension(isBundled ? ".a" : ".o");
    writeFile(file, isBundled ? archiveOf("kernels.o", object) : object);
    if (!isBundled) return host_.add("-Clink-arg", file);
    host_.add("-L", "native=" + file.parent_path().string());
    host_.add("-l", "static:+whole-archive,+verbatim=" + file.filename().string());
  }

  void keepBitcode() {
    host_.remove("-Cembed-bitcode");
    // Told that the metadata is ready, Cargo would start dependents before there is any bitcode.
    const std::string wanted = host_.valueOf("--json");
    host_.remove("--json");
    for (const std::string_view kind : split(wanted, ','))
      if (!kind.empty() && kind != "artifacts") host_.add("--json", std::string(kind));
  }

  void declareVariables() const {
    const fs::path rule = rlib_.parent_path() / (host_.stem() + ".d");
    std::string text = readFile(rule);
    for (const char* name : build_.variables) {
      text += fmt::format("\n# env-dep:{}", name);
      if (const char* value = std::getenv(name))
        text += "=" + replaceAll(replaceAll(value, "\\", "\\\\"), "\n", "\\n");
    }
    writeFile(rule, text + "\n");
  }

  int runOnHost() const {
    Command command{rustc_};
    append(command, host_.words());
    return runInForeground(command).code;
  }

  const std::string rustc_;
  RustcInvocation host_;
  const CargoBuild& build_;
  const fs::path rlib_;
  Parts parts_;
};

}  // namespace

int wrapRustc(const Command& command, const CargoBuild& build) {
  if (!RustcInvocation(command).has("--out-dir")) return runInForeground(command).code;
  Crate crate(command, build);
  return crate.makesCode() ? crate.compile() : runInForeground(command).code;
}

}  // namespace lockstep::compiler
