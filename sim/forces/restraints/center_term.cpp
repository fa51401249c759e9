#include "sim/base/rotation.hpp"
#include "sim/forces/restraints/restraint_config.hpp"
#include "sim/forces/term/term_bases.hpp"
#include "sim/model/group_members.hpp"
#include "sim/molecules/group_atoms.hpp"
#include "sim/state/step_table.hpp"

namespace mote {

namespace {

CenterTarget target_of(const RestraintConfig& given, double share) {
  const double unit = given.is_angular() ? radians_of(1) : 1;
  return {given.k.at(share), given.at.value().at(share) * unit, given.within * unit};
}

template <class Real>
class CenterRestraintTerm final : public ShortRangeTerm<Real> {
 public:
  CenterRestraintTerm(const TermContext& context, const std::vector<RestraintConfig>& restraints,
                      const System& system)
      : ShortRangeTerm<Real>(context, "restraint"),
        restraints_(restraints),
        targets_(context.device,
                 std::ranges::any_of(
                     restraints,
                     [](const RestraintConfig& given) { return given.k.changes() || given.at->changes(); }),
                 [restraints, span = context.ramps](int64_t step) {
                   return mapped(restraints, [&](const RestraintConfig& given) {
                     return target_of(given, span.share(step));
                   });
                 }) {
    for (const RestraintConfig& given : restraints) {
      for (const std::string& name : given.centers())
        groups_.emplace_back(context.device, GroupAtoms(system, group_members(system, name)).members());
    }
    centers_.reserve(groups_.size());
  }

  bool ramps() const override { return targets_.changes(); }
  void plan(int64_t first_step, int32_t queued_steps) override { targets_.plan(first_step, queued_steps); }

  void queue(const ForceRequest& request) override {
    const Particles& particles = this->context().particles;
    const ForceOutput<Real> output = this->output_for(request);
    size_t group = 0;
    for (size_t k = 0; k < restraints_.size(); ++k) {
      const auto count = static_cast<int32_t>(restraints_[k].centers().size());
      ApplyCenterRestraint<Real> apply{{},
                                       count,
                                       mask_of(restraints_[k].axes),
                                       centers_.data() + group,
                                       targets_.row(request.queued_step).data() + k,
                                       output};
      apply.output.adds |= k > 0;
      apply.output.adds_energy_virials = k > 0;
      apply.output.stress.with_motion &= k + 1 == restraints_.size();
      for (int32_t center = 0; center < count; ++center, ++group) {
        apply.groups.at(center) = groups_[group].span();
        particles.reduce(request.abort_flag, SumCenter{particles.view(), groups_[group].span()},
                         centers_.span().subspan(group, 1));
      }
      this->device().for_each(request.abort_flag, this->count(), apply);
    }
  }

  void add_totals(std::span<ForceTotals> replicas) override {
    ShortRangeTerm<Real>::add_totals(replicas);
    const std::vector<Totals> sums = centers_.download();
    auto sum = sums.begin();
    for (const RestraintConfig& given : restraints_) {
      std::array<Vec3d, 4> at{};
      for (size_t k = 0; k < given.centers().size(); ++k, ++sum) at.at(k) = {(*sum)[0], (*sum)[1], (*sum)[2]};
      CenterCoordinate coordinate(at, static_cast<int32_t>(given.centers().size()), mask_of(given.axes),
                                  this->context().particles.box(0));
      coordinate.take_image_near(given.at.value().at(0.5), mask_of(given.axes),
                                 this->context().particles.box(0));
      replicas.front().values.emplace_back(given.name.value(),
                                           coordinate.value / (given.is_angular() ? radians_of(1) : 1));
    }
  }

 private:
  std::vector<RestraintConfig> restraints_;
  StepTable<CenterTarget> targets_;
  std::vector<Buffer<GroupMember>> groups_;
  Buffer<Totals> centers_{this->device()};
};

}  // namespace

TermPointer make_center_restraints(const TermContext& context, const std::vector<RestraintConfig>& restraints,
                                   const System& system) {
  std::vector<RestraintConfig> own = restraints;
  std::erase_if(own, [](const RestraintConfig& given) { return given.group.has_value(); });
  return make_in_precision<CenterRestraintTerm>(context, own, system);
}

}  // namespace mote
