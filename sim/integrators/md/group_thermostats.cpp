#include "sim/integrators/md/group_thermostats.hpp"

#include "sim/integrators/md/verlet.hpp"

namespace mote {

GroupThermostats::GroupThermostats(const StageContext& context)
    : context_(context),
      groups_(context.stage, context.engine.system()),
      group_of_entry_(context.engine.device(), groups_.by_tag),
      added_(context.engine.device(), std::vector<double>(groups_.degrees.size() * context.replicas.size())),
      sums_(context.engine.device(), added_.size()),
      scalings_(context.engine.device(), added_.size()) {}

StepTable<GroupBath> GroupThermostats::baths_for(double dt) const {
  const std::vector<GroupThermostatConfig>& given = context_.stage.group_thermostats;
  const auto baths_at = [this, &given, dt](int64_t step) {
    const Engine& engine = context_.engine;
    std::vector<GroupBath> baths;
    for (size_t group = 0; group < given.size(); ++group) {
      const double temperature = given[group].temperature.at(context_.clock.ramps().share(step));
      for (int32_t replica = 0; replica < std::ssize(context_.replicas); ++replica) {
        // Each group has noise of its own.
        RandomStream stream = engine.stream(replica);
        stream.seed ^= (group + 1) * 0x9E3779B97F4A7C15;
        baths.push_back({bath_for(engine, stream, temperature, dt / given[group].damping),
                         given[group].kind == ThermostatKind::bussi, engine.units().boltzmann * temperature,
                         groups_.degrees[group]});
      }
    }
    return baths;
  };
  return {context_.engine.device(),
          std::ranges::any_of(given, [](const ThermostatConfig& own) { return own.temperature.changes(); }),
          baths_at};
}

void GroupThermostats::queue(AbortFlag abort_flag, int32_t queued_step, double dt,
                             const StepTable<GroupBath>& baths) const {
  const Engine& engine = context_.engine;
  // Constraints take back part of a kick, so their velocities are right only at the half step.
  const GroupBaths all{engine.particles().view(),
                       group_of_entry_.data(),
                       baths.row(queued_step).data(),
                       abort_flag.control,
                       queued_step,
                       engine.clusters() == nullptr ? dt / 2 : 0};
  const size_t replicas = context_.replicas.size();
  for (int32_t group = 0; group < std::ssize(groups_.degrees); ++group)
    engine.particles().reduce(abort_flag, SumGroupMotion{all, group},
                              sums_.span().subspan(group * replicas, replicas));
  engine.device().for_each(
      abort_flag, static_cast<int32_t>(added_.size()),
      AdvanceGroupBaths{all, sums_.data(), engine.units().mv2_to_energy, scalings_.data(), added_.data()});
  engine.device().for_each(abort_flag, engine.particles().count(), ApplyGroupBaths{all, scalings_.data()});
}

void GroupThermostats::add_extras(std::span<Integrator::Extras> replicas) const {
  const std::vector<double> added = added_.download();
  for (size_t place = 0; place < added.size(); ++place) {
    Integrator::Extras& own = replicas[place % replicas.size()];
    own.extended -= added[place];
    own.values.emplace_back(context_.stage.group_thermostats[place / replicas.size()].column(), added[place]);
  }
}

void GroupThermostats::persist(const ReplicaArchives& archives) const {
  archives.keep_on<double>(context_.engine.device(), "group_thermostats/added", added_.span(),
                           groups_.degrees.size());
}

}  // namespace mote
