// What `cosmology` means for the other keys, and where each of its stages ends.
#include "io/deck/defaults/defaults.hpp"
#include "sim/keys/item_errors.hpp"

namespace mote {
namespace {

constexpr const char* needs_cosmology = "this needs the deck's cosmology";

void check_density_field(const DensityFieldConfig& field, const Config& config, const ItemErrors& errors) {
  errors.add_if(!config.cosmology, "", needs_cosmology);
  errors.add_if(field.grid % 2 != 0, "grid", "this must be even");
  errors.add_if(field.spectrum && field.eisenstein_hu, "", "give either spectrum or eisenstein_hu");
  errors.add_if(!field.spectrum && !field.eisenstein_hu && field.waves.empty(), "",
                "give a spectrum, eisenstein_hu or waves");
  errors.add_if(field.eisenstein_hu && !field.sigma8, "", "eisenstein_hu needs sigma8");
  errors.add_if(field.sigma8 && !field.spectrum && !field.eisenstein_hu, "sigma8",
                "there is no spectrum to scale");
  errors.add_if(field.spectrum_redshift && !field.spectrum, "spectrum_redshift",
                "this is only for a spectrum in a table");
  errors.add_if(
      field.eisenstein_hu && config.cosmology && field.eisenstein_hu->omega_b >= config.cosmology->omega_m,
      "eisenstein_hu.omega_b", "this must be below cosmology.omega_m");
  for (const WaveConfig& wave : field.waves) {
    const int64_t most = std::max({std::abs(wave.turns.x), std::abs(wave.turns.y), std::abs(wave.turns.z)});
    errors.add_if(
        most == 0 || 2 * most >= field.grid, "waves",
        "a wave needs at least one turn, and along each edge fewer than half as many as the grid has bodies");
  }
}

void check_static_stage(const StageConfig& stage, const ItemErrors& errors) {
  errors.add_if(stage.redshift.has_value(), "redshift", needs_cosmology);
  errors.add_if(stage.scale_factor.has_value(), "scale_factor", needs_cosmology);
  errors.add_if(stage.dlna.has_value(), "dlna", needs_cosmology);
  errors.add_if(stage.integrator == integrator_named("comoving"), "integrator", needs_cosmology);
}

/// Returns the scale factor at which the stage says that it ends, if it does.
std::optional<double> end_of(const StageConfig& stage, const Background& background, double first) {
  if (stage.redshift) return 1 / (1 + *stage.redshift);
  if (!stage.time || *stage.time == 0) return stage.time ? first : stage.scale_factor;
  const double time = background.time_at(first) + *stage.time;
  return time < background.time_at(background.last_scale_factor()) ? background.scale_factor_at(time)
                                                                   : INFINITY;
}

/// Returns the scale factor at the stage's end.
double complete_comoving_stage(StageConfig& stage, const Background& background, double first,
                               const ItemErrors& errors) {
  const bool is_leapfrog = stage.method().make.value == integrator_kinds().front().make.value;
  if (is_leapfrog) stage.integrator = integrator_named("comoving");
  errors.add_if(stage.integrator != integrator_named("comoving"), "integrator",
                "with a cosmology, this is leapfrog");
  errors.add_if(stage.direction() < 0, "backward", "this cannot go with a cosmology");
  errors.add_if(stage.until.has_value(), "until",
                "this cannot go with a cosmology, where each stage begins at a set redshift");
  BlockStepsConfig& blocks = stage.blocks ? *stage.blocks : stage.blocks.emplace();
  blocks = {blocks.eta.value_or(0.2), blocks.levels.value_or(16)};

  const int ends = (stage.redshift ? 1 : 0) + (stage.scale_factor ? 1 : 0) + (stage.time ? 1 : 0);
  errors.add_if(ends > 1 || (ends == 0 && !stage.steps), "",
                "give exactly one of: redshift, scale_factor, time; or steps alone");
  const bool counts_steps = ends > 0 && stage.steps;
  errors.add_if(counts_steps && stage.dlna, "dlna", "the stage's end and its steps settle this");
  errors.add_if(stage.steps && stage.dt, "dt",
                "with a cosmology, steps are equal in ln a; give dlna, or a time in place of steps");
  if (!counts_steps && !stage.dlna) stage.dlna = 0.025;

  const auto given_steps = static_cast<double>(stage.steps.value_or(0));
  double last =
      end_of(stage, background, first).value_or(first * std::exp(given_steps * stage.dlna.value_or(0)));
  // A file's redshift has been rounded, and may be meant for the stage's.
  if (std::abs(last / first - 1) < 1e-9) last = first;
  errors.add_if(last < first, "",
                fmt::format("this would end before it begins, at redshift {:.10g}", 1 / first - 1));
  errors.add_if(last > background.last_scale_factor(), "",
                fmt::format("this universe can be followed only to a scale factor of {:.3g}",
                            background.last_scale_factor()));
  last = std::clamp(last, first, background.last_scale_factor());
  const double range = std::log(last / first);
  errors.add_if(counts_steps && (range == 0) != (given_steps == 0), "steps",
                "a stage has steps if, and only if, it has a length");
  const double longest =
      std::min(stage.dlna.value_or(1),
               stage.dt.value_or(INFINITY) * std::min(background.hubble(first), background.hubble(last)));
  const double steps = stage.steps ? given_steps : std::ceil(range / longest * (1 - 1e-12));
  errors.add_if(steps > 1e9, "", "this is more than a billion steps");
  stage.expansion = {background, first, last, ends == 0 ? stage.dlna.value() : range / std::max(steps, 1.0),
                     std::llround(std::min(steps, 1e9))};
  return last;
}

}  // namespace

void complete_cosmology(Config& config, std::vector<KeyError>& errors) {
  const ItemErrors top{"cosmology", errors};
  std::optional<GravityConfig>& gravity = config.forces.gravity;
  for (size_t index = 0; index < config.system.size(); ++index) {
    const std::optional<DensityFieldConfig>& field = config.system[index].density_field;
    if (!field) continue;
    check_density_field(*field, config, {fmt::format("system.{}.density_field", index), errors});
    if (gravity && !gravity->given_softening && gravity->given_kernel != SofteningKernel::none)
      gravity->given_softening = field->size / static_cast<double>(field->grid) / softenings_in_spacing;
  }
  if (gravity && gravity->max_physical_softening) {
    const ItemErrors key{"forces.gravity.max_physical_softening", errors};
    key.add_if(!config.cosmology, "", needs_cosmology);
    key.add_if(gravity->given_softening.value_or(0) == 0, "",
               "this limits forces.gravity.softening, so give that too");
  }
  for (size_t index = 0; index < config.run.size() && !config.cosmology; ++index)
    check_static_stage(config.run[index], {fmt::format("run.{}", index), errors});
  if (!config.cosmology) return;

  CosmologyConfig& cosmology = *config.cosmology;
  cosmology.omega_lambda = cosmology.omega_lambda.value_or(1 - cosmology.omega_m);
  const size_t before = errors.size();
  top.add_if(!config.forces.gravity, "", "this needs forces.gravity");
  top.add_if(cosmology.w0 + cosmology.wa > -0.2, "w0",
             "w0 + wa must be -0.2 or less, so that matter rules the early universe");
  const Background& background = config.forces.background.emplace(cosmology, units_of(config.units));
  double scale_factor = background.first_scale_factor();
  top.add_if(background.last_scale_factor() < std::max(scale_factor, 1.0), "",
             "this universe stops expanding before today, or before the start");
  if (errors.size() > before) return;
  for (size_t index = 0; index < config.run.size(); ++index)
    scale_factor = complete_comoving_stage(config.run[index], background, scale_factor,
                                           {fmt::format("run.{}", index), errors});
}

}  // namespace mote
