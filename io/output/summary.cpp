#include "io/output/summary.hpp"

#include <sys/resource.h>

#include "io/output/run_folder.hpp"
#include "io/support/yaml.hpp"
#include "io/version.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

void add_timing(Document& out, const StageResult& work) {
  out.add("steps", Document::integer(work.steps));
  out.add("loop_seconds", Document::number(work.seconds));
  out.add("particle_steps_per_second",
          Document::number(work.steps > 0 ? work.particle_steps / work.seconds : 0));
  out.add("list_rebuilds", Document::integer(work.list_rebuilds));
}

Document energy_drift(const StageResult& stage) {
  if (!stage.energy_drift) return {};
  Document drift = Document::map().add("relative", Document::number(stage.energy_drift->relative));
  return drift.add("per_particle_per_time", Document::number(stage.energy_drift->per_particle_per_time));
}

Document describe_estimate(const Estimate& estimate) {
  if (estimate.samples == 0) return Document::number(estimate.mean);
  Document out = Document::map();
  out.add("mean", Document::number(estimate.mean)).add("error", Document::number(estimate.error));
  return out.add("samples", Document::integer(estimate.samples));
}

Document describe_estimates(const Named<Estimate>& estimates) {
  Document all = Document::map();
  for (const auto& [name, estimate] : estimates) all.add(name, describe_estimate(estimate));
  return all;
}

void add_accuracy(Document& stage, const StageAccuracy& accuracy) {
  stage.add("energy_error", accuracy.energy_error ? Document::number(*accuracy.energy_error) : Document());
  if (accuracy.energy_error) stage.add("worst_energy_error", Document::number(accuracy.worst_energy_error));
  if (accuracy.stuck_bodies == 0) return;
  Document floor = Document::map().add("bodies", Document::integer(accuracy.stuck_bodies));
  stage.add("block_floor", floor.add("levels", Document::integer(accuracy.levels_wanted)));
}

Document describe_stage(const StageResult& result) {
  Document stage = Document::map().add("name", Document::text(result.name));
  add_timing(stage, result);
  if (!result.ended_by.empty()) stage.add("ended_by", Document::text(result.ended_by));
  add_accuracy(stage, result.accuracy);
  stage.add("energy_drift", energy_drift(result)).add("averages", describe_estimates(result.averages));
  Document observed = Document::map();
  for (const auto& [name, estimates] : result.observables) observed.add(name, describe_estimates(estimates));
  return stage.add("observables", std::move(observed));
}

void add_copies(Document& out, const Named<int64_t>& outcomes) {
  Document counts = Document::map();
  int64_t copies = 0;
  for (const auto& [kind, count] : outcomes) {
    counts.add(kind, Document::integer(count));
    copies += count;
  }
  out.add("copies", Document::integer(copies)).add("outcomes", std::move(counts));
}

Document describe_traffic(const Communicator& ranks) {
  const Traffic& traffic = ranks.traffic;
  Document out = Document::map().add("evaluations", Document::integer(traffic.evaluations));
  for (const auto& [name, flow] : {std::pair("halos", traffic.halos),
                                   {"rebuilds", traffic.rebuilds},
                                   {"sums", traffic.sums},
                                   {"output", traffic.output}}) {
    Document entry = Document::map().add("bytes", Document::integer(flow.bytes));
    entry.add("messages", Document::integer(flow.messages));
    out.add(name, entry.add("packing_seconds", Document::number(flow.packing_seconds)));
  }
  out.add("collectives", Document::integer(traffic.collectives));
  out.add("waiting_seconds", Document::number(traffic.waiting_seconds));
  constexpr std::array paths{"host", "cuda-aware", "nccl"};
  return out.add("path", Document::text(paths.at(static_cast<size_t>(ranks.path()))));
}

Document peak_memory(const Device& device) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  Document memory = Document::map();
  memory.add("device", Document::integer(static_cast<int64_t>(device.peak_bytes())));
  return memory.add("host", Document::integer(int64_t{usage.ru_maxrss} * 1024));
}

}  // namespace

const char* precision_name(Precision precision) { return precision == Precision::mixed ? "mixed" : "double"; }

Document describe_force_error(const ForceError& force_error) {
  Document out = Document::map().add("requested", Document::number(force_error.wanted));
  out.add("measured", Document::number(force_error.latest)).add("worst", Document::number(force_error.worst));
  return out.add("sample", Document::integer(force_error.sample));
}

Document read_summary(const std::filesystem::path& folder) {
  try {
    std::ifstream text = open_input(folder / RunFolder::summary);
    return parse_yaml(text, RunFolder::summary);
  } catch (const InputError&) {
    return {};
  }
}

bool is_done(const Document& summary) { return summary.scalar_at({"status"}) == "done"; }

Document summarize(const RunResult& result, const RunFacts& facts, RunStatus status,
                   const std::string& error) {
  const DeviceInfo& device = facts.device.info();
  Document out = Document::map();
  out.add("status", Document::text(std::array{"done", "stopped", "failed"}.at(static_cast<size_t>(status))));
  if (!error.empty()) out.add("error", Document::text(error));
  Document warnings = Document::list();
  for (const std::string& warning : facts.warnings) warnings.items.push_back(Document::text(warning));
  out.add("warnings", std::move(warnings));
  out.add("summary_version", Document::integer(summary_version));
  out.add("mote_version", Document::text(version));
  if (!facts.job.is_null()) out.add("sweep", facts.job);
  out.add("input_files", Document::text(facts.input_files));
  out.add("device", Document::text(device.is_gpu ? "gpu" : "cpu"));
  out.add("device_name", Document::text(device.name));
  out.add("ranks", Document::integer(facts.ranks != nullptr ? facts.ranks->size() : 1));
  out.add("precision", Document::text(precision_name(facts.precision)));
  out.add("particles", Document::integer(result.particles));
  if (!facts.outcomes.empty()) add_copies(out, facts.outcomes);
  out.add("time", Document::number(result.time));

  Document stages = Document::list();
  StageResult all{.steps = result.step};
  for (const StageResult& stage : result.stages) {
    stages.items.push_back(describe_stage(stage));
    all.seconds += stage.seconds;
    all.list_rebuilds += stage.list_rebuilds;
    all.particle_steps += stage.particle_steps;
  }
  add_timing(out, all);
  if (facts.force_error) out.add("force_error", describe_force_error(*facts.force_error));
  out.add("checkpoint_seconds", Document::number(result.checkpoint_seconds));
  if (facts.ranks != nullptr) out.add("traffic", describe_traffic(*facts.ranks));
  if (Profile* profile = facts.device.profile()) {
    Document seconds = Document::map();
    for (const auto& [name, total] : profile->totals()) seconds.add(name, Document::number(total));
    out.add("profile", std::move(seconds));
  }
  out.add("peak_memory_bytes", peak_memory(facts.device));
  for (const char* key : {"energy_error", "energy_drift", "averages", "observables"}) {
    out.add(key, stages.items.empty() ? Document() : *stages.items.back().find(key));
  }
  return out.add("stages", std::move(stages));
}

}  // namespace mote
