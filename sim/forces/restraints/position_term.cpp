#include <map>
#include "kernels/restraints/position_restraints.hpp"
#include "sim/forces/restraints/restraint_config.hpp"
#include "sim/forces/term/term_bases.hpp"
#include "sim/model/group_members.hpp"
#include "sim/molecules/whole_molecules.hpp"
#include "sim/state/step_table.hpp"

namespace mote {

namespace {

/// The references of each molecule move with their centre, so that a barostat does not strain the molecule.
/// `strengths` gives the index of each restraint's strength.
std::vector<Anchor> anchors_for(std::span<const PositionRestraint> restraints,
                                std::span<const int32_t> strengths, const Box& box) {
  std::map<std::pair<int32_t, int64_t>, std::pair<Vec3d, double>> sums;
  for (size_t k = 0; k < restraints.size(); ++k) {
    auto& [sum, count] = sums[{strengths[k], restraints[k].molecule}];
    sum += restraints[k].reference;
    ++count;
  }
  std::vector<Anchor> anchors;
  for (size_t k = 0; k < restraints.size(); ++k) {
    const PositionRestraint& given = restraints[k];
    const auto [sum, count] = sums[{strengths[k], given.molecule}];
    const Vec3d center = given.molecule == 0 ? given.reference : sum * (1 / count);
    anchors.push_back({given.tag, strengths[k], box.fractional(center), given.reference - center,
                       given.stiffness, given.radius});
  }
  std::ranges::stable_sort(anchors, {}, &Anchor::tag);
  return anchors;
}

template <class Real>
class PositionRestraintTerm final : public ShortRangeTerm<Real> {
 public:
  PositionRestraintTerm(const TermContext& context, const std::vector<Anchor>& anchors,
                        const std::vector<Ramp>& strengths)
      : ShortRangeTerm<Real>(context, "restraint"),
        anchors_(context.device, anchors),
        strengths_(context.device, std::ranges::any_of(strengths, &Ramp::changes),
                   [strengths, span = context.ramps](int64_t step) {
                     return mapped(strengths,
                                   [&](const Ramp& strength) { return strength.at(span.share(step)); });
                   }) {}

  bool ramps() const override { return strengths_.changes(); }
  void plan(int64_t first_step, int32_t queued_steps) override { strengths_.plan(first_step, queued_steps); }

  void queue(const ForceRequest& request) override {
    this->device().for_each(
        request.abort_flag, this->count(),
        ApplyPositionRestraints<Real>{anchors_.span(), strengths_.row(request.queued_step).data(),
                                      this->output_for(request)});
  }

 private:
  Buffer<Anchor> anchors_;
  StepTable<double> strengths_;
};

/// Returns the anchors of the restraints that have a group, each of which has the next strength.
std::vector<Anchor> anchors_of_groups(const std::vector<RestraintConfig>& restraints, const System& system) {
  std::vector<Vec3d> whole = system.state.position;
  WholeMolecules(system.topology, system.size()).join(whole, system.state.box);
  std::vector<PositionRestraint> all;
  std::vector<int32_t> strength_of;
  int32_t strength = 0;
  for (const RestraintConfig& given : restraints) {
    if (!given.group) continue;
    std::vector<PositionRestraint> own;
    for (const int32_t tag : group_members(system, *given.group)) {
      const bool is_in_molecule = !system.molecule.empty() && system.topology.bonds.total() > 0;
      own.push_back({static_cast<int32_t>(system.id_range.first) + tag,
                     is_in_molecule ? system.molecule[tag] : 0, whole[tag], mask_of(given.axes),
                     given.within});
    }
    std::ranges::copy(system.id_range.allgatherv(std::move(own)), std::back_inserter(all));
    strength_of.resize(all.size(), strength++);
  }
  return anchors_for(all, strength_of, system.state.box);
}

template <class AnchorsOf>
TermPointer make_for_replicas(const TermContext& context, std::span<const System> replicas,
                              const std::vector<Ramp>& strengths, const AnchorsOf& anchors_of) {
  std::vector<Anchor> all;
  for (int32_t replica = 0; replica < std::ssize(replicas); ++replica) {
    for (const Anchor& anchor : anchors_of(replicas[replica]))
      all.emplace_back(anchor).tag += replica * replicas[replica].size();
  }
  return make_in_precision<PositionRestraintTerm>(context, all, strengths);
}

}  // namespace

TermPointer make_position_restraints(const TermContext& context,
                                     const std::vector<RestraintConfig>& restraints,
                                     std::span<const System> replicas) {
  std::vector<Ramp> strengths;
  for (const RestraintConfig& given : restraints) {
    if (given.group) strengths.push_back(given.k);
  }
  return make_for_replicas(context, replicas, strengths,
                           [&](const System& system) { return anchors_of_groups(restraints, system); });
}

TermPointer make_topology_restraints(const TermContext& context, Ramp scale,
                                     std::span<const System> replicas) {
  return make_for_replicas(context, replicas, {scale}, [](const System& system) {
    return anchors_for(system.restraints, std::vector<int32_t>(system.restraints.size()), system.state.box);
  });
}

}  // namespace mote
