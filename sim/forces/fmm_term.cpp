#include "sim/forces/fmm_term.hpp"

#include "kernels/fmm/passes.hpp"
#include "sim/forces/field_term.hpp"
#include "sim/forces/fmm_topology.hpp"
#include "sim/precision.hpp"
#include "sim/ranks/gravity_sharing.hpp"

namespace mote {
namespace {

static_assert(2 * max_fmm_softenings == fmm::max_kinds);

constexpr int32_t sample_size = 2048;

/// What a Plummer sphere needs to come a little under this error. An audit tightens it for a harder system.
double first_tolerance(double accuracy) { return 0.3 * accuracy; }

double relative_error(const std::vector<Vec3d>& got, const std::vector<Vec3d>& exact) {
  double error2 = 0;
  double size2 = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    error2 += norm2(got[i] - exact[i]);
    size2 += norm2(exact[i]);
  }
  return size2 > 0 ? std::sqrt(error2 / size2) : 0;
}

template <class Real>
class FmmTerm final : public FieldTerm {
 public:
  FmmTerm(const TermContext& context, const GravityConfig& config, const System& system)
      : FieldTerm(context, "gravity"),
        count_(system.size()),
        constant_(config.constant.value()),
        per_mass_(per_mass_of(system)),
        softenings_(config, system),
        topology_(context.device, softenings_, system),
        tolerance_(first_tolerance(config.accuracy)),
        audit_{.wanted = config.accuracy},
        sample_stride_(divide_up(count_, sample_size) | 1) {
    audit_.sample = divide_up(count_, sample_stride_);
    sample_.reserve(audit_.sample);
  }

  bool waits_for_device() const override { return true; }

  void queue(const ForceRequest& request) override {
    const ParticleView particles = context().particles.view();
    {
      const Activity activity(device_, "forces.gravity: building the tree");
      topology_.build(particles);
    }
    device_.run_fmm({}, count_,
                    fmm::ScaleBodies{particles, topology_.per_length(), per_mass_, bodies_.span()});
    fmm::Tree<Real> tree = summarize(request.active);
    while (!walk(tree, request.tallies)) next_chunk_.reserve(next_chunk_.size() * 3 / 2);
    GravityResult result = result_for(request);
    result.origin = topology_.middle();
    if (context().ranks != nullptr && request.active.is_all()) sample_.zero();
    device_.run_fmm(
        request.gate, count_,
        fmm::FinishBodies<Real>{tree, topology_.leaves_before(), topology_.order(), result,
                                constant_ * topology_.per_length() / per_mass_, topology_.per_length(),
                                sample_.first(request.active.is_all() ? sample_.size() : 0), sample_stride_});
    sharing_.pool(result, topology_.order());
    if (request.active.is_all()) sharing_.add_up(sample_.span());
  }

  bool audit(const ForceRequest& /*request*/, bool may_adjust) override {
    // The margin is for the sample's own scatter.
    constexpr double alarm = 0.85;
    constexpr double aim = 0.65;
    const std::vector<Vec3d> exact = sum_sample_exactly();
    double error = relative_error(sample_.download(), exact);
    bool changed = false;
    while (may_adjust && error > alarm * audit_.wanted) {
      const double before =
          std::exchange(tolerance_, tolerance_ * std::pow(aim * audit_.wanted / error, 1.2));
      queue({});
      changed = true;
      const double earlier = std::exchange(error, relative_error(sample_.download(), exact));
      // What is left is rounding, which no amount of work would cure.
      if (error > 0.99 * earlier && error < 1e-5) {
        tolerance_ = before;
        error = earlier;
        break;
      }
      if (tolerance_ < 1e-4 * first_tolerance(audit_.wanted)) break;
    }
    audit_.latest = error;
    audit_.worst = std::max(audit_.worst, error);
    return changed;
  }

  std::optional<ForceAudit> last_audit() const override { return audit_; }

  void persist(const ReplicaArchives& archives) override {
    Archive& archive = archives.only();
    archive.keep("fmm/tolerance", tolerance_);
    archive.keep("fmm/latest_error", audit_.latest);
    archive.keep("fmm/worst_error", audit_.worst);
  }

 private:
  fmm::Tree<Real> summarize(ActiveSet active) {
    const size_t cells = topology_.cells().size();
    const fmm::Tree<Real> tree{
        topology_.cells(),
        moments_.make_room(cells),
        locals_.make_room(cells),
        leftovers_.make_room(cells),
        points_.span(),
        // The bodies' records are finished with by the time that the near field is summed.
        {reinterpret_cast<fmm::Point<Real>*>(bodies_.data()), bodies_.size()},
        wanted_.make_room(active.is_all() && context().ranks == nullptr ? 0 : count_),
        {},
        softenings_.is_spline};
    device_.run_fmm({}, topology_.cells_on(0),
                    fmm::SummarizeLeaves<Real>{tree, bodies_.span(), topology_.order(), topology_.keys(),
                                               topology_.kinds(), active, sharing_.share()});
    for (int level = 1; level < topology_.levels(); ++level) {
      device_.run_fmm({}, topology_.cells_on(level),
                      fmm::SummarizeCells<Real>{tree, topology_.first_cell(level)});
    }
    next_chunk_.make_room(2 * cells);
    return tree;
  }

  /// Returns false if the lists did not fit.
  bool walk(fmm::Tree<Real>& tree, bool with_potential) {
    entries_.reserve(next_chunk_.size() * fmm::chunk_entries);
    tree.pool = {entries_.span(), next_chunk_.span(), chunks_used_.data()};
    device_.run_fmm({}, topology_.cells_on(topology_.levels() - 1),
                    fmm::PlantRoot<Real>{tree, topology_.first_cell(topology_.levels())});
    for (int level = topology_.levels() - 1; level >= 0; --level) {
      const int32_t first = topology_.first_cell(level);
      device_.run_fmm({}, topology_.cells_on(level),
                      fmm::Walk<Real>{tree, first, static_cast<float>(tolerance_)});
      if (level + 1 < topology_.levels())
        device_.run_fmm({}, topology_.cells_on(level), fmm::Inherit<Real>{tree, first});
    }
    const Activity activity(device_, "forces.gravity: near bodies");
    device_.run_fmm({}, topology_.cells_on(0), fmm::SumNear<Real>{tree, with_potential});
    return static_cast<size_t>(chunks_used_.download(0)) < next_chunk_.size();
  }

  std::vector<Vec3d> sum_sample_exactly() {
    const int32_t slices = std::min(divide_up(count_, 256), 256);
    const ParticleView particles = context().particles.view();
    std::vector<double> reaches(softenings_.eps.size());
    for (int32_t type = 0; type < std::ssize(reaches); ++type) reaches[type] = softenings_.reach(type);
    const Buffer<double> reach_of_type(device_, reaches);
    const Buffer<int32_t> members(device_, sample_.size());
    const Buffer<Vec3d> sums(device_, members.size() * slices);
    device_.run_fmm({}, count_, fmm::FindSample{particles, sample_stride_, members.span()});
    device_.run_fmm({}, static_cast<int32_t>(sums.size()),
                    fmm::SumSampleExactly{particles, members.span(), reach_of_type.span(),
                                          softenings_.is_spline, divide_up(count_, slices), sums.span()});
    std::vector<Vec3d> exact(members.size());
    size_t task = 0;
    for (const Vec3d sum : sums.download()) exact[task++ % exact.size()] += sum * constant_;
    return exact;
  }

  Device& device_ = context().device;
  int32_t count_;
  double constant_;
  double per_mass_;
  Softenings softenings_;
  FmmTopology topology_;
  double tolerance_;
  ForceAudit audit_;
  int32_t sample_stride_;
  Buffer<Body> bodies_{device_, static_cast<size_t>(count_)};
  Buffer<fmm::Point<Real>> points_{device_, static_cast<size_t>(count_)};
  Buffer<std::uint8_t> wanted_{device_};
  Buffer<taylor::Moments<Real>> moments_{device_};
  Buffer<taylor::Local<Real>> locals_{device_};
  Buffer<fmm::Leftovers> leftovers_{device_};
  Buffer<int32_t> entries_{device_}, next_chunk_{device_}, chunks_used_{device_, 1};
  Buffer<Vec3d> sample_{device_};
  GravitySharing sharing_{context()};
};

}  // namespace

std::unique_ptr<ForceTerm> make_fmm(const TermContext& context, const GravityConfig& config,
                                    const System& system) {
  return with_real(context.precision, [&]<class Real>(Real) -> std::unique_ptr<ForceTerm> {
    return std::make_unique<FmmTerm<Real>>(context, config, system);
  });
}

}  // namespace mote
