#include "io/output/summary.hpp"

#include <sys/resource.h>

#include "io/deck/yaml.hpp"
#include "io/output/run_folder.hpp"
#include "io/text_input.hpp"
#include "io/version.hpp"

namespace mote {
namespace {

void add_timing(Document& out, int64_t particles, int64_t steps, double seconds, int64_t rebuilds) {
  const double rate = steps > 0 ? static_cast<double>(particles) * static_cast<double>(steps) / seconds : 0;
  out.add("steps", Document::integer(steps));
  out.add("loop_seconds", Document::number(seconds));
  out.add("particle_steps_per_second", Document::number(rate));
  out.add("list_rebuilds", Document::integer(rebuilds));
}

Document energy_drift(const StageReport& stage, int64_t particles) {
  const std::optional<double> slope = stage.energy_trend.slope();
  if (!stage.conserves_energy || !slope) return {};
  Document drift = Document::map();
  drift.add("relative",
            Document::number((stage.last_energy - stage.first_energy) / std::abs(stage.first_energy)));
  return drift.add("per_particle_per_time", Document::number(*slope / static_cast<double>(particles)));
}

Document describe_estimate(const Estimate& estimate) {
  if (estimate.samples == 0) return Document::number(estimate.mean);
  Document out = Document::map();
  out.add("mean", Document::number(estimate.mean)).add("error", Document::number(estimate.error));
  return out.add("samples", Document::integer(estimate.samples));
}

Document averages(const StageReport& stage) {
  Document all = Document::map();
  for (const auto& [name, average] : stage.averages) all.add(name, describe_estimate(Estimate::of(average)));
  return all;
}

Document observed_in(const StageLoop& loop, size_t stage) {
  Document all = Document::map();
  for (const Observer& observer : loop.observers()) {
    Document results = Document::map();
    for (const auto& [name, estimate] : observer.estimates(stage))
      results.add(name, describe_estimate(estimate));
    if (!results.items.empty()) all.add(observer.name(), std::move(results));
  }
  return all;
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

Document describe_audit(const ForceAudit& audit) {
  Document out = Document::map().add("requested", Document::number(audit.wanted));
  out.add("measured", Document::number(audit.latest)).add("worst", Document::number(audit.worst));
  return out.add("sample", Document::integer(audit.sample));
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

Document summarize(const Engine& engine, const StageLoop& loop, const RunOrigin& origin, RunStatus status,
                   const std::string& error) {
  const int64_t particles = engine.particles().count();
  const DeviceInfo& device = engine.device().info();
  Document out = Document::map();
  out.add("status", Document::text(std::array{"done", "stopped", "failed"}.at(static_cast<size_t>(status))));
  if (!error.empty()) out.add("error", Document::text(error));
  out.add("summary_version", Document::integer(summary_version));
  out.add("mote_version", Document::text(version));
  if (!origin.job.is_null()) out.add("sweep", origin.job);
  out.add("input_files", Document::text(origin.input_files));
  out.add("device", Document::text(device.is_gpu ? "gpu" : "cpu"));
  out.add("device_name", Document::text(device.name));
  out.add("ranks", Document::integer(1));
  out.add("precision", Document::text(precision_name(engine.precision())));
  out.add("particles", Document::integer(particles));
  out.add("time", Document::number(loop.time()));

  Document stages = Document::list();
  double seconds = 0;
  int64_t rebuilds = 0;
  for (const StageReport& report : loop.reports()) {
    Document stage = Document::map().add("name", Document::text(report.name));
    add_timing(stage, particles, report.steps, report.seconds, report.list_rebuilds);
    if (!report.ended_by.empty()) stage.add("ended_by", Document::text(report.ended_by));
    stage.add("energy_drift", energy_drift(report, particles)).add("averages", averages(report));
    stage.add("observables", observed_in(loop, stages.items.size()));
    stages.items.push_back(std::move(stage));
    seconds += report.seconds;
    rebuilds += report.list_rebuilds;
  }
  add_timing(out, particles, loop.step(), seconds, rebuilds);
  if (const std::optional<ForceAudit> audit = engine.force_audit())
    out.add("force_error", describe_audit(*audit));
  out.add("checkpoint_seconds", Document::number(loop.checkpoint_seconds()));
  out.add("peak_memory_bytes", peak_memory(engine.device()));
  for (const char* key : {"energy_drift", "averages", "observables"}) {
    out.add(key, stages.items.empty() ? Document() : *stages.items.back().find(key));
  }
  return out.add("stages", std::move(stages));
}

}  // namespace mote
