// Newtonian gravity by the fast multipole method.
#include "kernels/fmm/passes.hpp"
#include "sim/base/vectors.hpp"
#include "sim/forces/gravity/fmm_topology.hpp"
#include "sim/forces/gravity/gravity_sharing.hpp"
#include "sim/forces/gravity/gravity_term.hpp"
#include "sim/forces/term/term_bases.hpp"

namespace mote {
namespace {

static_assert(2 * max_fmm_softenings == fmm::max_kinds);

constexpr int32_t sample_size = 2048;

/// This tolerance brings a Plummer sphere a little under the error. Checks tighten it for harder systems.
double first_tolerance(double accuracy) { return 0.3 * accuracy; }

/// A float's error in the pull of a pair is up to 3e-7 of its leaf's radius over its distance.
float closeness_for(double accuracy) { return static_cast<float>(std::min(3e-7 / accuracy, 1.0 / 32)); }

/// The sum of the squared accelerations of all bodies, but for the few that are pulled hardest.
double usual_sum_of_squares(const std::vector<Vec3d>& sample, int32_t stride) {
  std::vector<double> squares = mapped(sample, [](Vec3d pull) { return norm2(pull); });
  std::ranges::sort(squares);
  return stride * std::accumulate(squares.begin(), squares.end() - std::ssize(squares) / 256, 0.0);
}

/// A tight pair can outweigh all other bodies and then part, so the settings must suit those others too.
struct TreeError {
  double now = 0, most = 0;
};

/// The bodies that were compared with a direct sum. Each of the regular sample stands for `stride` of them,
/// and each that is pulled hard, which it would seldom catch, for itself alone.
struct SampledBodies {
  int32_t stride = 1;
  std::vector<int32_t> hard_pulled;  ///< Tags, in order.
  std::vector<Vec3d> exact;          ///< For the regular sample, and then the hard-pulled.

  TreeError error_of(const std::vector<Vec3d>& got) const {
    const size_t regular = exact.size() - hard_pulled.size();
    double error2 = 0;
    double size2 = 0;
    double usual_error2 = 0;
    double usual_size2 = 0;
    for (size_t i = 0; i < got.size(); ++i) {
      if (i < regular && std::ranges::binary_search(hard_pulled, static_cast<int32_t>(i) * stride)) continue;
      const double weight = i < regular ? stride : 1;
      error2 += weight * norm2(got[i] - exact[i]);
      size2 += weight * norm2(exact[i]);
      if (i < regular) {
        usual_error2 += norm2(got[i] - exact[i]);
        usual_size2 += norm2(exact[i]);
      }
    }
    const double now = size2 > 0 ? std::sqrt(error2 / size2) : 0;
    return {now, std::max(now, usual_size2 > 0 ? std::sqrt(usual_error2 / usual_size2) : 0)};
  }
};

template <class Real>
class FmmTerm final : public FieldTerm {
 public:
  FmmTerm(const TermContext& context, const GravityConfig& config, const System& system)
      : FieldTerm(context, "gravity"),
        count_(system.size()),
        constant_(config.constant.value()),
        per_mass_(per_mass_of(system)),
        mean_mass_(1 / static_cast<float>(
                           1 + std::ranges::count_if(system.mass, [](double mass) { return mass > 0; }))),
        softenings_(config, system),
        topology_(context.device, softenings_, system),
        tolerance_(first_tolerance(config.accuracy)),
        error_{.wanted = config.accuracy} {
    error_.sample = divide_up(count_, stride_for(sample_size));
  }

  bool waits_for_device() const override { return true; }

  void queue(const ForceRequest& request) override {
    const ParticleView particles = context().particles.view();
    {
      const Activity activity(device_, "forces.gravity: building the tree");
      topology_.build(particles);
    }
    device_.run_fmm({}, count_, fmm::ScaleBodies{particles, topology_.per_length(), per_mass_, bodies()});
    fmm::Tree<Real> tree = summarize(request.active);
    while (!walk(tree, request.energy_virials)) next_chunk_.reserve(next_chunk_.size() * 3 / 2);
    GravityResult result = result_for(request);
    result.origin = topology_.middle();
    fields_ = {tree,
               topology_.leaves_before(),
               topology_.order(),
               {closeness_for(error_.wanted), mean_mass_},
               constant_ * topology_.per_length() / per_mass_,
               topology_.per_length()};
    device_.run_fmm(request.abort_flag, count_, fmm::FinishBodies<Real>{fields_, result});
    sharing_.pool(result, topology_.order());
  }

  bool error_check(const ForceRequest& /*request*/, CheckPurpose purpose) override {
    const bool may_adjust = purpose != CheckPurpose::measure;
    // The margin is for the sample's own scatter.
    constexpr double alarm = 0.85;
    constexpr double aim = 0.65;
    SampledBodies sampled{stride_for(sample_size)};
    TreeError error = measure_error(sampled);
    double found = error.now;
    error_.sample = divide_up(count_, sampled.stride);
    // One stray body in the sample can add half to its error, which must not stop a run.
    if (found > error_.wanted && sampled.stride > 1 && (error_.latest > 0 || !may_adjust)) {
      SampledBodies more{stride_for(16 * sample_size)};
      found = measure_error(more).now;
      error_.sample = divide_up(count_, more.stride);
    }
    bool changed = false;
    while (may_adjust && error.most > alarm * error_.wanted) {
      const double before =
          std::exchange(tolerance_, tolerance_ * std::pow(aim * error_.wanted / error.most, 1.2));
      queue({});
      changed = true;
      const TreeError earlier = std::exchange(error, measure_error(sampled));
      // What is left is rounding, which no amount of work would cure.
      if (error.most > 0.99 * earlier.most && error.most < 1e-5) {
        tolerance_ = before;
        error = earlier;
        break;
      }
      if (tolerance_ < 1e-4 * first_tolerance(error_.wanted)) break;
    }
    error_.note(found, changed ? error.now : found, purpose);
    return changed;
  }

  std::optional<ForceError> last_error() const override { return error_; }

  void persist(const ReplicaArchives& archives) override {
    Archive& archive = archives.only();
    archive.keep("fmm/tolerance", tolerance_);
    archive.keep("fmm/latest_error", error_.latest);
    archive.keep("fmm/worst_error", error_.worst);
  }

 private:
  int32_t stride_for(int32_t bodies) const { return divide_up(count_, bodies) | 1; }

  /// The bodies' records are finished with by the time that the sums need their memory.
  std::span<Body> bodies() const {
    static_assert(sizeof(Body) <= 2 * sizeof(fmm::Point<Real>));
    return {reinterpret_cast<Body*>(sums_.data()), static_cast<size_t>(count_)};
  }

  int32_t threads_for_teams(int level) const {
    return fmm::CellTeam::threads_for(topology_.cells_on(level), device_.info().is_gpu);
  }

  fmm::Tree<Real> summarize(ActiveSet active) {
    const size_t cells = topology_.cells().size();
    const fmm::Tree<Real> tree{topology_.cells(),
                               moments_.make_room(cells),
                               locals_.make_room(cells),
                               interaction_lists_.make_room(cells),
                               points_.span(),
                               sums_.first(count_),
                               sums_.span().last(count_),
                               wanted_.make_room(active.is_all() && context().ranks == nullptr ? 0 : count_),
                               {},
                               softenings_.is_spline};
    device_.run_fmm({}, threads_for_teams(0),
                    fmm::P2M<Real>{tree, bodies(), topology_.order(), topology_.keys(), topology_.kinds(),
                                   active, sharing_.share()});
    for (int level = 1; level < topology_.levels(); ++level) {
      device_.run_fmm({}, threads_for_teams(level), fmm::M2M<Real>{tree, topology_.first_cell(level)});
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
                      fmm::M2L<Real>{tree, first, static_cast<float>(tolerance_)});
      if (level + 1 < topology_.levels())
        device_.run_fmm({}, topology_.cells_on(level), fmm::L2L<Real>{tree, first});
    }
    const Activity activity(device_, "forces.gravity: near bodies");
    device_.run_fmm({}, topology_.cells_on(0), fmm::P2P<Real>{tree, with_potential});
    return static_cast<size_t>(chunks_used_.download(0)) < next_chunk_.size();
  }

  /// Lists the bodies that each have a thousandth of the squared accelerations, or the strongest of them.
  std::vector<fmm::PulledBody> hard_pulled_bodies(const std::vector<Vec3d>& sample, int32_t stride) {
    if (stride == 1) return {};
    Buffer<fmm::PulledBody> list(device_, sample_size);
    Buffer<int32_t> count(device_, 1);
    Communicator* const ranks = context().ranks;
    double limit2 = std::max(usual_sum_of_squares(sample, stride) / 1024, std::numeric_limits<double>::min());
    for (int64_t found = sample_size + 1; found > sample_size; limit2 *= 16) {
      count.zero();
      list.upload(std::vector<fmm::PulledBody>(sample_size));
      device_.run_fmm(
          {}, count_,
          fmm::ListHardPulled<Real>{fields_, context().particles.view(), limit2, list.span(), count.data()});
      found = IdRange{ranks}.allreduce_sum(int64_t{count.download(0)});
    }
    std::vector<fmm::PulledBody> bodies = list.download();
    if (ranks != nullptr) bodies = ranks->allgather<fmm::PulledBody>(bodies);
    std::erase_if(bodies, [](const fmm::PulledBody& body) { return body.tag < 0; });
    std::ranges::sort(bodies, {}, &fmm::PulledBody::tag);
    return bodies;
  }

  /// Sums directly again only if other bodies are now pulled hard.
  TreeError measure_error(SampledBodies& sampled) {
    Buffer<Vec3d> sample(device_, divide_up(count_, sampled.stride));
    sample.zero();
    device_.run_fmm(
        {}, count_,
        fmm::SampleBodies<Real>{fields_, context().particles.view(), sampled.stride, sample.span()});
    sharing_.allreduce_words(sample.span());
    std::vector<Vec3d> got = sample.download();
    std::vector<int32_t> tags;
    for (const fmm::PulledBody& body : hard_pulled_bodies(got, sampled.stride)) {
      tags.push_back(body.tag);
      got.push_back(body.acceleration);
    }
    if (sampled.exact.empty() || tags != sampled.hard_pulled)
      sampled.exact = sum_sample_exactly(sampled.stride, tags);
    sampled.hard_pulled = std::move(tags);
    return sampled.error_of(got);
  }

  std::vector<Vec3d> sum_sample_exactly(int32_t stride, const std::vector<int32_t>& more_tags) {
    const int32_t regular = divide_up(count_, stride);
    const int32_t slices = std::min(divide_up(count_, 256), 256 / divide_up(regular, sample_size));
    const ParticleView particles = context().particles.view();
    const Buffer<double> reach_of_type(device_, softenings_.reaches());
    const Buffer<int32_t> members(device_, regular + more_tags.size());
    const Buffer<int32_t> more(device_, more_tags);
    const Buffer<Vec3d> sums(device_, members.size() * slices);
    device_.run_fmm({}, count_, fmm::FindSample{particles, stride, more.span(), members.span()});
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
  float mean_mass_;  ///< In the tree's units, to a factor of two.
  Softenings softenings_;
  FmmTopology topology_;
  double tolerance_;
  ForceError error_;
  Buffer<fmm::Point<Real>> sums_{device_, size_t{2} * count_};
  Buffer<fmm::Point<Real>> points_{device_, static_cast<size_t>(count_)};
  Buffer<std::uint8_t> wanted_{device_};
  Buffer<taylor::Moments<Real>> moments_{device_};
  Buffer<taylor::Local<Real>> locals_{device_};
  Buffer<fmm::InteractionLists> interaction_lists_{device_};
  Buffer<int32_t> entries_{device_}, next_chunk_{device_}, chunks_used_{device_, 1};
  fmm::BodyFields<Real> fields_;  ///< Of the last evaluation.
  GravitySharing sharing_{context()};
};

}  // namespace

TermPointer make_fmm(const TermContext& context, const GravityConfig& config, const System& system) {
  return make_in_precision<FmmTerm>(context, config, system);
}

}  // namespace mote
