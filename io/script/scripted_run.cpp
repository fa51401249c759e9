#include "io/script/scripted_run.hpp"

#include <fmt/format.h>

#include "io/deck/sections/key_path.hpp"
#include "io/deck/stated_cosmology.hpp"
#include "io/formats/state_writer.hpp"
#include "io/job/set_up.hpp"
#include "io/script/state_checks.hpp"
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

}  // namespace

ScriptedRun::ScriptedRun(Document deck, std::filesystem::path folder, ScriptOptions options)
    : options_(std::move(options)), folder_(std::move(folder)) {
  take_source(with_stated_cosmology(std::move(deck), folder_));
  own_stages_ = stages_;
  const Deck whole = deck_with(stages_);
  set_up_afresh(whole);
  for (const std::filesystem::path& file : whole.config().input_files()) first_files_.add(file);
  build(whole, nullptr);
  live().prepare();
}

void ScriptedRun::take_source(Document deck) {
  for (const char* key : {"sweep", "copies"}) {
    if (const Document value = without(deck, key); !value.is_null())
      throw InputError(fmt::format("{}: {}: a script has one system; use mote run, and then mote.load",
                                   value.origin, key));
  }
  Document stages = without(deck, "run");
  stages_ = stages.is_list() || stages.is_null() ? std::move(stages.items) : std::vector{std::move(stages)};
  source_ = std::move(deck);
}

Deck ScriptedRun::deck_with(std::vector<Document> stages) const {
  Document deck = source_;
  // The next stage goes on from this checkpoint.
  if (has_folder()) set_key(deck, "output.checkpoint.at_end", Document::boolean(true));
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
  device_->precision = choose_precision(options_.device, &deck.config());
}

void ScriptedRun::check_precision(const Deck& deck) const {
  if (choose_precision(options_.device, &deck.config()) == Precision::full &&
      device_->precision != Precision::full)
    throw InputError("this stage needs double precision, so make the simulation with precision=\"double\"");
}

std::vector<std::string> ScriptedRun::checked_stages(const Deck& deck) const {
  check_precision(deck);
  return deck.locating_errors([&] {
    check_combinations(deck.config());
    return check_against_system(deck, *system_).warnings;
  });
}

void ScriptedRun::check_stages(const Deck& deck) {
  std::ranges::move(checked_stages(deck), std::back_inserter(warnings_));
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
  Config config = deck.config();
  for (const std::filesystem::path* file : config.potential_files()) potential_files_.add(*file);
  simulation_.reset();
  forms_ = {};
  has_failed_ = needs_new_engine_ = false;
  deck.locating_errors([&] {
    simulation_.emplace(*device_->device, std::vector{deck.config()}, std::vector{system_}, options);
  });
  if (saved != nullptr) {
    Archive copy = *saved;
    live().persist(copy);
  } else if (given_state_) {
    live().set_states({&*given_state_, 1});
  }
}

const Simulation& ScriptedRun::simulation() const {
  if (!simulation_)
    throw RunError("the simulation could not be restored after its last error; make a new one");
  return *simulation_;
}

Simulation& ScriptedRun::live() {
  simulation();
  return simulation_.value();
}

ScriptedRun::Fallback ScriptedRun::fallback() {
  Fallback now{std::nullopt, stages_, tables_.lengths(), has_ended_stage_};
  if (stages_begun() == 0) return now;
  Archive archive;
  live().persist(archive);
  now.saved = std::move(archive).reopened();
  return now;
}

void ScriptedRun::go_back(Fallback fallback) {
  stages_ = std::move(fallback.stages);
  tables_.shorten_to(fallback.lengths);
  has_ended_stage_ = fallback.has_ended_stage;
  build(deck_with(stages_), fallback.saved ? &*fallback.saved : nullptr);
}

std::vector<std::string> ScriptedRun::take_warnings() {
  std::erase_if(warnings_,
                [&](const std::string& warning) { return !given_warnings_.insert(warning).second; });
  return std::exchange(warnings_, {});
}

void ScriptedRun::check_is_sound() const {
  if (has_failed_) throw RunError("the last stage failed; to go on, first set the positions and velocities");
}

void ScriptedRun::end_stage() {
  // A folder gets these rows when its run goes on.
  ScriptListener listener(live(), nullptr, has_folder() ? nullptr : &tables_, warnings_);
  live().end_stage(has_failed_ ? nullptr : &listener);
  has_ended_stage_ = true;
}

bool ScriptedRun::needs_folder(const Config& config) const {
  return has_frames(config) || (stages_begun() == 0 && config.output.final_state);
}

std::optional<StageConfig> ScriptedRun::like_an_earlier_stage(const Document& stage) {
  if (stages_begun() == 0 || has_stages_left() || config().cosmology || stage.find("name") != nullptr)
    return std::nullopt;
  if (to_json(stage) == to_json(stages_.back())) return config().run.back();
  std::optional<std::vector<Document>> few = forms_.stages_to_check(stages_, stage);
  if (!few) return std::nullopt;
  // Messages would count the stages wrongly, so the whole deck is left to give them.
  try {
    const Deck deck = deck_with(std::move(*few));
    const auto is_known = [&](const std::string& warning) { return given_warnings_.contains(warning); };
    return std::ranges::all_of(checked_stages(deck), is_known) ? std::optional(deck.config().run.back())
                                                               : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool ScriptedRun::run(const std::optional<Document>& stage, const ScriptCalls& calls) {
  check_is_sound();
  potential_files_.check();
  const bool can_stay = !has_folder() && !needs_new_engine_;
  if (std::optional<StageConfig> added = stage && can_stay ? like_an_earlier_stage(*stage) : std::nullopt) {
    std::optional<Fallback> before;
    if (options_.potential) before = fallback();
    live().add_stage(std::move(*added));
    stages_.push_back(*stage);
    return run_in_place(calls, std::move(before));
  }
  if (!stage && can_stay && !options_.potential && !needs_folder(config()) &&
      (has_stages_left() || (stages_begun() == 0 && !stages_.empty())))
    return run_in_place(calls, std::nullopt);

  if (stages_begun() == 0) first_files_.check();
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

bool ScriptedRun::run_in_place(const ScriptCalls& calls, std::optional<Fallback> before) {
  ScriptListener listener(live(), nullptr, &tables_, warnings_, calls);
  listener.begin_calls();
  try {
    // The script may have changed its potential since the last evaluation.
    if (options_.potential) live().measure(true);
    const bool is_done = live().run(listener);
    live().reopen();
    return is_done;
  } catch (const std::exception& error) {
    live().reopen();
    has_failed_ = needs_new_engine_ = true;
    // After a blow-up there is a state to look into. An outside potential fails in the middle of a step.
    if (before && options_.potential && dynamic_cast<const RunError*>(&error) == nullptr)
      go_back(std::move(*before));
    throw;
  }
}

bool ScriptedRun::run_in_memory(std::vector<Document> stages, bool ends_stage, const ScriptCalls& calls) {
  const Deck deck = deck_with(stages);
  if (needs_folder(deck.config())) {
    take_new_folder();
    return run_in_folder(std::move(stages), ends_stage, calls);
  }
  stages_begun() == 0 ? set_up_afresh(deck) : check_stages(deck);
  Fallback before = fallback();
  std::optional<Archive> ended;
  if (ends_stage && !live().is_between_stages()) {
    end_stage();
    ended = fallback().saved;
  }
  stages_ = std::move(stages);
  try {
    build(deck, ended ? &*ended : before.saved ? &*before.saved : nullptr);
    live().prepare();
  } catch (const std::exception&) {
    go_back(std::move(before));
    throw;
  }
  return run_in_place(calls, std::move(before));
}

State ScriptedRun::state() const {
  State state = simulation().state();
  state.time = simulation().progress().physical_now().time;
  return state;
}

void ScriptedRun::change_state(const std::function<void(State&)>& change) {
  const State present = this->state();
  State state = present;
  change(state);
  check_new_state(state, present, system());
  if (!live().engine().keeps_terms_for({&state, 1}) || !live().is_between_stages()) potential_files_.check();
  try {
    live().engine().check_states({&state, 1});
  } catch (const std::invalid_argument& error) {
    throw InputError(error.what());
  }
  std::optional<Fallback> in_stage;
  if (!has_failed_ && !live().is_between_stages()) in_stage = fallback();
  end_stage();
  try {
    live().set_states({&state, 1});
  } catch (const std::exception&) {
    // Going back makes the terms again.
    const bool had_failed = std::exchange(has_failed_, true);
    potential_files_.check();
    has_failed_ = had_failed;
    if (in_stage) {
      go_back(std::move(*in_stage));
    } else if (!has_failed_) {
      live().set_states({&present, 1});
    }
    throw;
  }
  has_failed_ = false;
  if (has_folder() || stages_begun() == 0) given_state_ = state;
}

Measurement ScriptedRun::measure() {
  check_is_sound();
  // The script may have changed its potential since the last evaluation.
  return live().measure(options_.potential != nullptr);
}

std::vector<Vec3d> ScriptedRun::forces() {
  measure();
  return live().engine().forces();
}

SharedArray ScriptedRun::on_device(ParticleVector which) {
  if (which == ParticleVector::force) measure();
  const Engine& engine = live().engine();
  const ParticleView particles = engine.particles().view();
  std::erase_if(given_arrays_, [](const SharedArray& given) { return given.bytes.use_count() == 1; });
  SharedArray& array = given_arrays_.emplace_back();
  engine.device().for_each({}, particles.count(),
                           ExportVectors{particles, which, engine.units().mv2_to_energy,
                                         array.renew<Vec3d>(engine.device(), particles.count())});
  engine.device().wait();
  return array;
}

void ScriptedRun::write(const std::filesystem::path& file) const {
  write_state(file, {system(), config().units, deck_with(stages_).resolved()}, state());
}

}  // namespace mote
