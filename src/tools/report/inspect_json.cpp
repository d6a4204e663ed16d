#include "tools/report/inspect.h"
#include "tools/report/json.h"
#include "tools/report/page.h"

namespace lockstep::report {
namespace {

template <class Item, class Describe>
Json listOf(const std::vector<Item>& items, Describe describe) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(describe(item));
  return list;
}

Json describe(const Occupancy& occupancy) {
  Json json{{"lanes", occupancy.lanes},   {"block_threads", occupancy.blockThreads},
            {"waves", occupancy.waves},   {"max_waves", occupancy.maxWaves},
            {"blocks", occupancy.blocks}, {"whole_block_waves", occupancy.wholeBlockWaves},
            {"limit", occupancy.limit},   {"next_step", occupancy.nextStep}};
  if (!occupancy.mode.empty()) json["mode"] = occupancy.mode;
  return json;
}

Json describe(const InspectedBlock& block, bool rdna3) {
  Json json{{"first", block.first}, {"end", block.end}, {"successors", block.successors}};
  if (!block.function.empty()) json["function"] = block.function;
  if (!rdna3) return json;
  json["estimated_issue_cycles"] = block.estimatedIssueCycles;
  json["estimated_stall_cycles"] = block.estimatedStallCycles;
  return json;
}

Json describe(const InspectedInstruction& instruction, bool rdna3) {
  Json json{{"position", instruction.position},      {"text", instruction.text},
            {"file", instruction.source.file},       {"line", instruction.source.line},
            {"column", instruction.source.column},   {"live_vector", instruction.liveVector},
            {"live_scalar", instruction.liveScalar}, {"mask_depth", instruction.maskDepth}};
  json["notes"] = listOf(instruction.notes, [](const InspectionNote& note) {
    return Json{{"kind", note.kind}, {"text", note.text}, {"related", note.related}};
  });
  if (!rdna3) return json;
  json["dependencies"] = listOf(instruction.dependencies, [](const RegisterDependency& each) {
    return Json{{"kind", each.kind}, {"on", each.on}, {"register", each.registerName}};
  });
  json["estimated_stall_cycles"] = instruction.estimatedStallCycles;
  return json;
}

Json describe(const InspectedKernel& kernel, bool rdna3) {
  Json json{{"name", kernel.name}, {"display_name", kernel.displayName}};
  if (rdna3) {
    json["vgprs"] = kernel.registers.value_or(0);
    json["sgprs"] = kernel.scalarRegisters;
    json["spilled_vgprs"] = kernel.spilledRegisters;
    json["spilled_sgprs"] = kernel.spilledScalarRegisters;
  } else if (kernel.registers) {
    json["registers"] = *kernel.registers;
    json["spill_store_bytes"] = kernel.spillStoreBytes;
    json["spill_load_bytes"] = kernel.spillLoadBytes;
  } else {
    json["registers"] = nullptr;
    json["why_no_registers"] = kernel.whyNoRegisters;
  }
  json["shared_bytes"] = kernel.sharedBytes;
  json["dynamic_shared_bytes"] = kernel.dynamicSharedBytes;
  json["scratch_bytes"] = kernel.scratchBytes;
  json["dynamic_stack"] = kernel.dynamicStack;
  json[rdna3 ? "waves_per_simd" : "waves_per_sm"] = kernel.occupancy.front().waves;
  json["occupancy"] = listOf(kernel.occupancy, [](const auto& each) { return describe(each); });
  json["waves_by_registers"] = kernel.wavesByRegisters;
  json["basic_blocks"] =
      listOf(kernel.basicBlocks, [&](const auto& each) { return describe(each, rdna3); });
  json["instructions"] =
      listOf(kernel.instructions, [&](const auto& each) { return describe(each, rdna3); });
  return json;
}

}  // namespace

std::string toJson(const Inspection& inspection) {
  const bool rdna3 = isRdna3(inspection);
  Json json{{"version", 1}, {"target", inspection.target}};
  if (rdna3) json["code_end_bytes"] = inspection.codeEndBytes;
  json["kernels"] =
      listOf(inspection.kernels, [&](const auto& each) { return describe(each, rdna3); });
  return print(json) + "\n";
}

std::string toJson(const Excerpts& excerpts) {
  Json json = Json::object();
  for (const auto& [file, lines] : excerpts) json[file] = lines;
  return print(json);
}

}  // namespace lockstep::report
