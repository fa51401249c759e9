#include "io/script/scripted_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "io/deck/sections/key_path.hpp"
#include "io/deck/stated_cosmology.hpp"
#include "io/formats/checkpoint/checkpoint_file.hpp"
#include "io/formats/checkpoint/stored_system.hpp"
#include "io/formats/state_writer.hpp"
#include "io/job/set_up.hpp"
#include "io/script/state_checks.hpp"
#include "io/support/output_file.hpp"
#include "sim/checks/combinations.hpp"

namespace mote {
namespace {

/// Takes a key out of a map, and returns its value.
Document without(Document& map, std::string_view key) {
  Document* const found = map.find(key);
  if (found == nullptr) return {};
  Document value = std::move(*found);
  const auto place = found - map.items.data();
  map.keys.erase(map.keys.begin() + place);
  map.items.erase(map.items.begin() + place);
  return value;
}

Precision precision_for(DeviceOptions options, const Config& config) {
  options.kind = DeviceKind::cpu;
  return choose_device(options, 0, &config).precision;
}

}  // namespace

ScriptedRun::ScriptedRun(Document deck, std::filesystem::path folder, ScriptOptions options)
    : options_(std::move(options)), folder_(std::move(folder)) {
  take_source(with_stated_cosmology(std::move(deck), folder_));
  own_stages_ = stages_;
  const Deck whole = deck_with(stages_);
  set_up_afresh(whole);
  build(whole, nullptr);
}

ScriptedRun::ScriptedRun(const std::filesystem::path& checkpoint, std::span<const std::string> overrides,
                         ScriptOptions options)
    : options_(std::move(options)), owns_folder_(has_folder()) {
  restore(read_checkpoint(checkpoint), overrides);
}

void ScriptedRun::restore(Archive checkpoint, std::span<const std::string> overrides) {
  const RunIdentity identity = RunIdentity::in(checkpoint);
  std::istringstream text(identity.deck);
  take_source(read_deck_source(text, "the checkpoint's deck", overrides));
  const Deck deck = deck_with(stages_);
  options_.device.precision =
      identity.precision == precision_name(Precision::full) ? Precision::full : Precision::mixed;
  set_up_afresh(deck);
  const std::vector<std::string> obstacles =
      obstacles_to_resuming(checkpoint, RunIdentity::of(deck, device_->precision, device_->device->info()));
  if (!obstacles.empty())
    throw InputError(fmt::format("cannot resume, because it would not be the same run:\n  {}",
                                 fmt::join(obstacles, "\n  ")));
  build(deck, &checkpoint);
}

void ScriptedRun::take_source(Document deck) {
  for (const char* key : {"sweep", "copies"}) {
    if (const Document value = without(deck, key); !value.is_null())
      throw InputError(fmt::format("{}: {}: a script has one system; use mote run, and then mote.load",
                                   value.origin, key));
  }
  Document stages = without(deck, "run");
  stages_ = stages.is_list() || stages.is_null() ? std::move(stages.items) : std::vector{std::move(stages)};
  // The next stage goes on from this checkpoint.
  if (has_folder()) set_key(deck, "output.checkpoint.at_end", Document::boolean(true));
  source_ = std::move(deck);
}

Deck ScriptedRun::deck_with(std::vector<Document> stages) const {
  Document deck = source_;
  if (!stages.empty()) deck.add("run", Document::list(std::move(stages)));
  return {std::move(deck), folder_};
}

void ScriptedRun::set_up_afresh(const Deck& deck) {
  Setup setup = set_up(deck, StartFor::run, options_.device);
  std::ranges::move(setup.warnings, std::back_inserter(warnings_));
  system_ = std::make_shared<System>(std::move(setup.system));
  if (!device_)
    device_ =
        std::make_shared<ChosenDevice>(choose_device(options_.device, system_->total(), &deck.config()));
  device_->precision = precision_for(options_.device, deck.config());
}

void ScriptedRun::check_stages(const Deck& deck) {
  if (precision_for(options_.device, deck.config()) == Precision::full &&
      device_->precision != Precision::full)
    throw InputError("this stage needs double precision, so make the simulation with precision=\"double\"");
  std::ranges::move(deck.locating_errors([&] {
                          check_combinations(deck.config());
                          return check_against_system(deck, *system_);
                        })
                        .warnings,
                    std::back_inserter(warnings_));
  if (const int64_t seed = noise_seed(deck.config().seed, system_->earlier_seed);
      deck.config().has_noise() && system_->note.seed != seed) {
    System noted = *system_;
    noted.note.seed = seed;
    system_ = std::make_shared<const System>(std::move(noted));
  }
}

void ScriptedRun::build(const Deck& deck, const Archive* saved) {
  EngineOptions options = device_->engine_options();
  options.outside_potential = options_.potential.get();
  if (options_.potential) options_.potential->use_device(device());
  simulation_.reset();
  deck.locating_errors([&] {
    simulation_.emplace(*device_->device, std::vector{deck.config()},
                        std::vector<std::shared_ptr<const System>>{system_}, options);
  });
  if (saved != nullptr) {
    Archive copy = *saved;
    simulation_->persist(copy);
  } else if (given_state_) {
    simulation_->set_states({&*given_state_, 1});
  }
  simulation_->prepare();
  has_failed_ = needs_new_engine_ = false;
}

Archive ScriptedRun::saved(bool log_may_widen) {
  Archive archive;
  if (log_may_widen) archive.put(ReplicaProgress::log_may_widen, true);
  simulation_->persist(archive);
  return archive;
}

void ScriptedRun::check_is_sound() const {
  if (has_failed_) throw RunError("the last stage failed; to go on, first set the positions and velocities");
}

void ScriptedRun::end_stage() {
  // A folder gets these rows when its run goes on.
  ScriptListener listener(*simulation_, nullptr, has_folder() ? nullptr : &tables_, warnings_);
  simulation_->end_stage(has_failed_ ? nullptr : &listener);
  has_ended_stage_ = true;
}

bool ScriptedRun::repeats_last_stage(const Document& stage) const {
  return stages_begun() > 0 && !has_stages_left() && !config().cosmology && stage.find("name") == nullptr &&
         to_json(stage) == to_json(stages_.back());
}

bool ScriptedRun::run(const std::optional<Document>& stage, const ScriptCalls& calls) {
  check_is_sound();
  const bool can_stay = !has_folder() && !options_.potential && !needs_new_engine_;
  if (stage && can_stay && repeats_last_stage(*stage)) {
    simulation_->repeat_last_stage();
    stages_.push_back(*stage);
    return run_in_place(calls);
  }
  if (!stage && can_stay && (has_stages_left() || (stages_begun() == 0 && !stages_.empty())))
    return run_in_place(calls);

  std::vector<Document> stages = stages_;
  if (stage || !has_stages_left()) {
    if (!stage && own_stages_.empty())
      throw InputError("the deck has no stages to run; give one, as in run(steps=1000, dt=0.005)");
    stages.resize(stages_begun());
    std::ranges::copy(stage ? std::vector{*stage} : own_stages_, std::back_inserter(stages));
  }
  return has_folder() ? run_in_folder(std::move(stages), stage.has_value(), calls)
                      : run_in_memory(std::move(stages), stage.has_value(), calls);
}

bool ScriptedRun::run_in_place(const ScriptCalls& calls) {
  ScriptListener listener(*simulation_, nullptr, &tables_, warnings_, calls);
  listener.begin_calls();
  try {
    const bool is_done = simulation_->run(listener);
    simulation_->reopen();
    return is_done;
  } catch (const std::exception&) {
    simulation_->reopen();
    has_failed_ = needs_new_engine_ = true;
    throw;
  }
}

bool ScriptedRun::run_in_memory(std::vector<Document> stages, bool ends_stage, const ScriptCalls& calls) {
  const Deck deck = deck_with(stages);
  std::optional<Archive> before;
  if (stages_begun() == 0) {
    set_up_afresh(deck);
  } else {
    check_stages(deck);
    if (ends_stage) end_stage();
    before = saved(true).reopened();
  }
  const MemoryTables::Lengths lengths = tables_.lengths();
  const std::vector<Document> earlier = std::exchange(stages_, std::move(stages));
  bool is_built = false;
  try {
    build(deck, before ? &*before : nullptr);
    is_built = true;
    return run_in_place(calls);
  } catch (const std::exception& error) {
    // After a blow-up there is a state to look into. An outside potential fails in the middle of a step.
    if (is_built && (!options_.potential || dynamic_cast<const RunError*>(&error) != nullptr)) throw;
    stages_ = earlier;
    tables_.shorten_to(lengths);
    build(deck_with(stages_), before ? &*before : nullptr);
    throw;
  }
}

bool ScriptedRun::run_in_folder(std::vector<Document> stages, bool ends_stage, const ScriptCalls& calls) {
  const Deck deck = deck_with(stages);
  const bool has_begun = stages_begun() > 0;
  if (has_begun && ends_stage) simulation_->check_stage_can_end();
  const RunOptions options{.device = options_.device,
                           .resume = has_begun,
                           .overwrite = !has_begun && (options_.overwrite || owns_folder_),
                           .quiet = true};
  JobPlan plan(deck, options_.device, options_.out);
  device_->precision = precision_for(options_.device, deck.config());
  Job job(std::move(plan), *device_, options, options_.viewers, true);
  if (job.status()) return true;
  has_ended_stage_ |= ends_stage;
  const std::vector<Document> earlier = std::exchange(stages_, std::move(stages));
  try {
    return run_job(job, deck, calls);
  } catch (const std::exception& error) {
    job.abandon(error);
    if (!has_begun) stages_ = earlier;
    go_back_to_checkpoint();
    throw;
  }
}

bool ScriptedRun::run_job(Job& job, const Deck& deck, const ScriptCalls& calls) {
  JobReplica& replica = job.replicas().front();
  const bool resumes = replica.saved.has_value();
  system_ = replica.system;
  build(deck, resumes ? &*replica.saved : nullptr);
  job.attach_replica(0, simulation_->engine());
  owns_folder_ = true;
  ScriptListener listener(*simulation_, &job, nullptr, warnings_, calls);
  if (resumes && has_ended_stage_) simulation_->end_stage(&listener);
  if (resumes && given_state_) {
    simulation_->set_states({&*given_state_, 1});
    // Without this, a run that was killed would resume with the state that the script replaced.
    listener.checkpoint();
  }
  if (resumes) given_state_.reset();
  has_ended_stage_ = false;
  listener.begin_calls();
  const bool is_done = simulation_->run(listener);
  simulation_->reopen();
  // The loop takes no checkpoint after a stage with no steps.
  if (simulation_->progress().reports().back().steps == 0) listener.checkpoint();
  given_state_.reset();
  replica.result = simulation_->progress().result();
  is_done ? job.finish(0, simulation_->progress(), simulation_->engine().force_error())
          : job.stop("", simulation_->engine().force_error());
  return is_done;
}

void ScriptedRun::go_back_to_checkpoint() {
  const std::filesystem::path path = options_.out / RunFolder::checkpoint;
  if (!owns_folder_ || !std::filesystem::exists(path)) return build(deck_with(stages_), nullptr);
  given_state_.reset();
  has_ended_stage_ = false;
  restore(read_checkpoint(path), {});
}

State ScriptedRun::state() const {
  State state = simulation_->state();
  state.time = simulation_->progress().physical_now().time;
  return state;
}

void ScriptedRun::set_state(const State& state) {
  const State present = this->state();
  check_new_state(state, present, system());
  simulation_->engine().check_states({&state, 1});
  end_stage();
  try {
    simulation_->set_states({&state, 1});
  } catch (const std::exception&) {
    if (!has_failed_) simulation_->set_states({&present, 1});
    throw;
  }
  has_failed_ = false;
  if (has_folder() || stages_begun() == 0) given_state_ = state;
}

Measurement ScriptedRun::measure() {
  check_is_sound();
  return simulation_->measure();
}

std::vector<Vec3d> ScriptedRun::forces() {
  measure();
  return simulation_->engine().forces();
}

SharedArray ScriptedRun::on_device(ParticleVector which) {
  if (which == ParticleVector::force) measure();
  const Engine& engine = simulation_->engine();
  const ParticleView particles = engine.particles().view();
  SharedArray array;
  engine.device().for_each({}, particles.count(),
                           ExportVectors{particles, which, engine.units().mv2_to_energy,
                                         array.renew<Vec3d>(engine.device(), particles.count())});
  engine.device().wait();
  return array;
}

void ScriptedRun::save(const std::filesystem::path& checkpoint) {
  check_is_sound();
  if (stages_begun() == 0) throw InputError("there is nothing to save before the first stage");
  Archive archive = saved(false);
  save_labels(archive, system());
  RunIdentity::of(deck_with(stages_), device_->precision, device_->device->info()).save(archive);
  replace_file(checkpoint, [&](const std::filesystem::path& partial) { write_checkpoint(partial, archive); });
}

void ScriptedRun::write(const std::filesystem::path& file) const {
  write_state(file, {system(), config().units, deck_with(stages_).resolved()}, state());
}

}  // namespace mote
