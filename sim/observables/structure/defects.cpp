// Wigner and Seitz's count of point defects. The sites are the positions at the start of the run, and each
// atom occupies the nearest. Most atoms are plainly on their own, so only the others are searched for.
#include <set>

#include "kernels/integrate/strain.hpp"
#include "sim/base/vectors.hpp"
#include "sim/model/point_grid.hpp"
#include "sim/observables/common/series_observable.hpp"

namespace mote {
namespace {

class Defects final : public SeriesObservable {
 public:
  Defects(const ObservableConfig& /*settings*/, Replica replica)
      : replica_(replica),
        sites_(replica.id_range().allgatherv(replica.system().state.position)),
        types_(replica.id_range().allgatherv(replica.system().type)),
        distances_(neighbor_distances()),
        grid_(replica.system().state.box, sites_, 1.5 * distances_.back()) {}

 private:
  static constexpr int32_t no_site = -1;

  /// An atom is known by its own site.
  struct Move {
    int32_t from, to;
  };

  /// Returns the distances from a sample of the sites to their nearest, in rising order.
  std::vector<double> neighbor_distances() const {
    const Box& box = replica_.system().state.box;
    std::vector<double> distances;
    for (size_t site = 0; site < sites_.size(); site += sites_.size() / 61 + 1) {
      double least2 = INFINITY;
      for (size_t other = 0; other < sites_.size(); ++other) {
        if (other != site) least2 = std::min(least2, norm2(box.shortest(sites_[other] - sites_[site])));
      }
      distances.push_back(std::sqrt(least2));
    }
    std::ranges::sort(distances);
    // A lone atom, such as a projectile, says nothing of the lattice.
    distances.resize(distances.size() - distances.size() / 4);
    return distances;
  }

  /// Returns each atom's way from its site, with the box's strain and the lattice's drift taken out.
  std::vector<Vec3d> displacements() const {
    const System& system = replica_.system();
    const Box now = replica_.unflipped_box();
    std::vector<Vec3d> moves = replica_.state().position;
    const UpperTriangular back =
        UpperTriangular::edges_of(system.state.box) * UpperTriangular::edges_of(now).inverse();
    for (size_t tag = 0; tag < moves.size(); ++tag)
      moves[tag] = back * (moves[tag] - now.origin) + system.state.box.origin - system.state.position[tag];
    const Vec3d drift = median_of_sample(moves);
    for (Vec3d& move : moves) move -= drift;
    return moves;
  }

  /// Unlike the mean, this does not follow atoms that fly off.
  Vec3d median_of_sample(const std::vector<Vec3d>& moves) const {
    const size_t stride = sites_.size() / 10007 + 1;
    std::vector<Vec3d> sample;
    for (size_t tag = 0; tag < moves.size(); ++tag) {
      if ((replica_.id_range().first + tag) % stride == 0) sample.push_back(moves[tag]);
    }
    sample = replica_.id_range().allgatherv(sample);
    const auto middle = sample.begin() + std::ssize(sample) / 2;
    Vec3d median;
    for (int axis = 0; axis < 3; ++axis) {
      std::ranges::nth_element(sample, middle, {}, [&](Vec3d move) { return move[axis]; });
      median[axis] = (*middle)[axis];
    }
    return median;
  }

  std::vector<Move> find_moves() const {
    std::vector<Move> moves;
    auto site = static_cast<int32_t>(replica_.id_range().first);
    for (const Vec3d displacement : displacements()) {
      const int32_t nearest = norm2(displacement) < square(0.4 * distances_.front())
                                  ? site
                                  : grid_.nearest_to(sites_[site] + displacement).value_or(no_site);
      if (nearest != site) moves.push_back({site, nearest});
      ++site;
    }
    return replica_.id_range().allgatherv(moves);
  }

  Named<double> measure(const SampleContext& /*sampling*/) override {
    const std::vector<Move> moves = find_moves();
    std::set<int32_t> left;
    std::map<int32_t, std::vector<int32_t>> arrivals;
    for (const Move move : moves) {
      left.insert(move.from);
      arrivals[move.to].push_back(move.from);
    }
    const auto detached = static_cast<double>(arrivals[no_site].size());
    arrivals.erase(no_site);
    double interstitials = 0;
    double antisites = 0;
    for (const auto& [site, atoms] : arrivals) {
      const size_t extra = atoms.size() - left.count(site);
      interstitials += static_cast<double>(extra);
      antisites += extra == 0 && types_[atoms.front()] != types_[site] ? 1 : 0;
    }
    return {{"vacancies", interstitials + detached},
            {"interstitials", interstitials},
            {"antisites", antisites},
            {"detached", detached},
            {"displaced", static_cast<double>(moves.size())}};
  }

  Replica replica_;
  std::vector<Vec3d> sites_;
  std::vector<int32_t> types_;
  std::vector<double> distances_;
  PointGrid grid_;
};

void check_defects(const ObservableCheck& check) {
  check.refuse_if(check.system.total() < 2, "kind", "this needs at least two sites");
  check.refuse_if(check.config.tempers(), "kind",
                  "tempering trades the particles for others, so they have no sites");
}

}  // namespace

void add_defects(ObservableKinds& kinds) {
  kinds.push_back({.name = "defects",
                   .output = ObservableOutput::series,
                   .keys = "",
                   .needs_molecules = false,
                   .needs_three_dimensions = false,
                   .complete = nullptr,
                   .check = check_defects,
                   .device_bytes = nullptr,
                   .checkpoint_bytes = nullptr,
                   .make = make_observable<Defects>});
}

}  // namespace mote
