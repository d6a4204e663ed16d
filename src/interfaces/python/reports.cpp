// The results of check and profile, as Python sees them.
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "interfaces/cli/profile_page.h"
#include "interfaces/python/bindings.h"
#include "support/error.h"
#include "support/records.h"
#include "tools/check/records/collect.h"
#include "tools/report/check.h"
#include "tools/report/profile.h"

namespace lockstep::python {
namespace {

using namespace nb::literals;

/// What a tool has written to a folder.
struct Records {
  std::vector<std::string> lines;
};

void bindFindings(nb::module_& module) {
  nb::class_<FindingPlace>(module, "Place", "Where something happened. Line 0 is unknown.")
      .def_ro("file", &FindingPlace::file)
      .def_ro("line", &FindingPlace::line)
      .def_ro("column", &FindingPlace::column)
      .def_ro("instruction", &FindingPlace::instruction)
      .def_ro("role", &FindingPlace::role)
      .def_ro("block", &FindingPlace::block)
      .def_ro("thread", &FindingPlace::thread);
  nb::class_<Finding>(module, "Finding", "All occurrences of one kind of bug at one place.")
      .def_prop_ro("kind", [](const Finding& finding) { return nameOf(finding.kind); })
      .def_ro("message", &Finding::message)
      .def_ro("kernel", &Finding::kernel)
      .def_ro("locations", &Finding::locations)
      .def_ro("count", &Finding::count)
      .def_ro("seed", &Finding::seed)
      .def("__repr__", [](const Finding& finding) {
        const FindingPlace& place = finding.locations.front();
        return fmt::format("<{} at {}:{}: {}>", nameOf(finding.kind), place.file, place.line,
                           finding.message);
      });
  nb::class_<CheckReport>(module, "CheckReport")
      .def_ro("findings", &CheckReport::findings)
      .def_ro("notes", &CheckReport::notes)
      .def_ro("suppressed", &CheckReport::suppressed)
      .def("text", [](const CheckReport& found) { return lossyText(report::toText(found)); })
      .def("json", [](const CheckReport& found) { return report::toJson(found); })
      .def("sarif", [](const CheckReport& found) { return report::toSarif(found); })
      .def("html", [](const CheckReport& found) { return report::toHtml(found); });
}

void bindCounters(nb::module_& module) {
  nb::class_<InstructionMix>(module, "InstructionMix")
      .def_ro("integer", &InstructionMix::integer)
      .def_ro("floating", &InstructionMix::floating)
      .def_ro("special", &InstructionMix::special)
      .def_ro("matrix", &InstructionMix::matrix)
      .def_ro("memory", &InstructionMix::memory)
      .def_ro("cross_lane", &InstructionMix::crossLane)
      .def_ro("control", &InstructionMix::control)
      .def_ro("wait", &InstructionMix::wait);
  nb::class_<GlobalCounts>(module, "GlobalCounts")
      .def_ro("requests", &GlobalCounts::requests)
      .def_ro("sectors", &GlobalCounts::sectors)
      .def_ro("bytes", &GlobalCounts::bytes);
  nb::class_<SharedCounts>(module, "SharedCounts")
      .def_ro("requests", &SharedCounts::requests)
      .def_ro("passes", &SharedCounts::passes)
      .def_ro("bank_conflicts", &SharedCounts::bankConflicts);
  nb::class_<Counters>(module, "Counters", "Exact counts of what the hardware would do.")
      .def_ro("instructions", &Counters::instructions)
      .def_ro("scalar_instructions", &Counters::scalarInstructions)
      .def_ro("vector_instructions", &Counters::vectorInstructions)
      .def_ro("active_lanes", &Counters::activeLanes)
      .def_ro("mix", &Counters::mix)
      .def_ro("branches", &Counters::branches)
      .def_ro("divergent_branches", &Counters::divergentBranches)
      .def_ro("idle_lanes", &Counters::idleLanes)
      .def_ro("waterfall_loops", &Counters::waterfallLoops)
      .def_ro("waterfall_trips", &Counters::waterfallTrips)
      .def_ro("global_load", &Counters::globalLoad)
      .def_ro("global_store", &Counters::globalStore)
      .def_ro("global_atomic", &Counters::globalAtomic)
      .def_ro("local_load", &Counters::localLoad)
      .def_ro("local_store", &Counters::localStore)
      .def_ro("shared_load", &Counters::sharedLoad)
      .def_ro("shared_store", &Counters::sharedStore)
      .def_ro("shared_atomic", &Counters::sharedAtomic)
      .def_ro("shared_broadcasts", &Counters::sharedBroadcasts)
      .def_ro("atomic_collisions", &Counters::atomicCollisions)
      .def_ro("constant_load_requests", &Counters::constantLoadRequests)
      .def_ro("half_flops", &Counters::halfFlops)
      .def_ro("single_flops", &Counters::singleFlops)
      .def_ro("double_flops", &Counters::doubleFlops)
      .def_ro("matrix_flops", &Counters::matrixFlops);
}

void bindProfile(nb::module_& module) {
  using profile::Collected;
  nb::class_<ProfiledLine>(module, "Line", "The counts of one source line.")
      .def_ro("file", &ProfiledLine::file)
      .def_ro("line", &ProfiledLine::line)
      .def_ro("counters", &ProfiledLine::counters);
  nb::class_<ProfiledLaunch>(module, "ProfiledLaunch")
      .def_ro("kernel", &ProfiledLaunch::kernel)
      .def_ro("grid", &ProfiledLaunch::grid)
      .def_ro("block", &ProfiledLaunch::block)
      .def_ro("shared_bytes", &ProfiledLaunch::sharedBytes)
      .def_ro("counters", &ProfiledLaunch::counters)
      .def_ro("count", &ProfiledLaunch::count)
      .def_ro("lines", &ProfiledLaunch::lines);
  nb::class_<Collected>(module, "Profile")
      .def_prop_ro("launches",
                   [](const Collected& run) -> const auto& { return run.profile.launches; })
      .def(
          "kernel_name",
          [](const Collected& run, size_t index) {
            return run.profile.kernels.at(index).displayName;
          },
          "index"_a)
      .def("text", [](const Collected& run) { return lossyText(report::toText(run.profile)); })
      .def("json", [](const Collected& run) { return report::toJson(run.profile); })
      .def("html",
           [](const Collected& run) { return cli::pageOf(run, report::toJson(run.profile)); });
}

}  // namespace

void bindReports(nb::module_& module) {
  bindFindings(module);
  bindCounters(module);
  bindProfile(module);
  nb::class_<profile::Collector>(module, "ProfileCollector")
      .def(nb::init<>())
      .def(
          "take",
          [](profile::Collector& collector, const std::filesystem::path& folder) {
            takeRecords(folder, [&](const std::string& line) { collector.add(line); });
          },
          "folder"_a)
      .def("result", &profile::Collector::result);
  nb::class_<Records>(module, "Records")
      .def(nb::init<>())
      .def_ro("lines", &Records::lines)
      .def(
          "add",
          [](Records& records, const std::vector<std::string>& lines) {
            records.lines.insert(records.lines.end(), lines.begin(), lines.end());
          },
          "lines"_a)
      .def(
          "take",
          [](Records& records, const std::filesystem::path& folder) {
            std::ranges::move(takeRecords(folder), std::back_inserter(records.lines));
          },
          "folder"_a)
      .def(
          "check",
          [](const Records& records, bool kernelsRan) {
            std::vector<std::string> lines = records.lines;
            if (kernelsRan) lines.emplace_back(check::kKernelRan);
            return check::collectFindings(lines);
          },
          "kernels_ran"_a = false)
      .def("profile", [](const Records& records) { return profile::collect(records.lines); });
}

}  // namespace lockstep::python
