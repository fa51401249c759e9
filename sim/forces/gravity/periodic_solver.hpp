#pragma once

#include "kernels/periodic/sampling.hpp"
#include "kernels/periodic/tree_passes.hpp"
#include "sim/forces/gravity/mass_mesh.hpp"
#include "sim/forces/gravity/periodic_plan.hpp"
#include "sim/forces/gravity/radix_levels.hpp"

namespace mote {

/// A split of the force, with its tables on a device.
template <class Real>
class DeviceSplit {
 public:
  DeviceSplit(Device& device, const ForceSplit& split, Vec3d mesh_spacing)
      : order(split.order), screening(split.cloud.screening<Real>()), cubics_(device) {
    const auto [cubics, axis] = split.cloud.transform<Real>(0.51 * norm(reciprocals(mesh_spacing)));
    cubics_ = {device, cubics};
    kernel = {static_cast<Real>(split.cloud.width2()), cubics_.data(), axis};
  }

  int32_t order;
  Screening<Real> screening;
  MeshKernel<Real> kernel;

 private:
  Buffer<Cubic<Real>> cubics_;
};

/// The mesh and the tree of kernels/periodic/tree.hpp. Its results are in that tree's order and units.
template <class Real>
class PeriodicSolver {
 public:
  PeriodicSolver(const TermContext& context, const PeriodicPlan& plan, const Softenings& softenings,
                 const System& system)
      : device_(context.device),
        particles_(context.particles),
        plan_(plan),
        count_(system.size()),
        is_spline_(softenings.is_spline && softenings.distinct.back() > 0),
        largest_softening_(softenings.distinct.back() *
                           (softenings.is_spline ? Softenings::spline_radius_in_eps : 1)),
        mesh_(device_, system, plan.mesh_size()),
        // The highest level then has little more than the 64 quarters of the box.
        levels_(device_, count_, 16 * periodic::leaf_bodies, 2),
        to_edges_(device_, {UpperTriangular::edges_of({.size = plan.box_size()}).inverse()}),
        softening_of_type_(device_, softenings.reaches()),
        softenings2_(device_, softenings.distinct.size() > 1 ? count_ : 0) {}

  double per_mass() const { return mesh_.per_mass(); }
  double mean_mass() const { return mesh_.total() / count_; }
  std::span<const int32_t> order() const { return levels_.order(); }
  /// This is the tree as the last solve left it.
  const periodic::Tree<Real>& tree() const { return tree_; }

  /// Lays out the cells for the present positions. Every softening is to be multiplied by the factor.
  void sort(double softening_factor) {
    const Activity activity(device_, "forces.gravity: sorting");
    const ParticleView particles = particles_.view();
    softening_factor_ = softening_factor * plan_.per_length();
    const int bits = plan_.key_bits();
    device_.for_each({}, count_,
                     periodic::MakeKeys{particles, reciprocals(particles_.box(0).size), bits,
                                        levels_.unsorted_keys(), levels_.indices()});
    levels_.sort(3 * bits);
    const fmm::Kinds kinds{.leaf_size = {periodic::leaf_bodies}};
    numbering_ = levels_.number(levels_.mark(kinds, false, 64 - 3 * bits + periodic::quarter_bits).leaves);
    tree_ = {
        .size = plan_.mesh_size(),
        .spacing = plan_.mesh_spacing().template as<Real>(),
        .bodies = mesh_.placed(),
        .cells = cells_.make_room(levels_.first_cell(levels_.levels())),
        .groups = groups_.make_room(levels_.cells_on(1)),
        .softenings2 = softenings2_.span(),
        .largest_softening2 = std::max(static_cast<float>(square(softening_factor_ * largest_softening_)),
                                       periodic::least_softening2),
        .is_spline = is_spline_,
        .fields = fields_.span(),
        .softening_slopes = softening_slopes_.span()};
    device_.for_each({}, numbering_.leaves,
                     periodic::ConnectCells<Real>{levels_.ranks(), numbering_, tree_.cells});
    device_.for_each({}, static_cast<int32_t>(softenings2_.size()),
                     periodic::ListSoftenings{particles, order(), softening_of_type_.span(),
                                              softening_factor_, softenings2_.span()});
  }

  /// Leaves the targets' fields in the tree.
  void solve(const DeviceSplit<Real>& split, double tolerance, const periodic::Targets& targets,
             bool with_energy) {
    prepare_walk(split, tolerance, targets);
    const Activity activity(device_, "forces.gravity: near bodies");
    device_.for_each({}, levels_.cells_on(1),
                     periodic::WalkGroups<Real>{tree_, levels_.levels(),
                                                levels_.first_cell(levels_.levels() - 1), with_energy});
  }

  /// Returns the accelerations of the bodies whose indices the stride divides.
  std::vector<Vec3d> sample(const DeviceSplit<Real>& split, double tolerance, int32_t stride) {
    solve(split, tolerance, {.order = order(), .stride = stride}, false);
    return picked(stride, true);
  }

  /// Does the same with no cell for any bodies, and with the short-range part in double.
  std::vector<Vec3d> sample_exactly(const ForceSplit& split, int32_t stride) {
    prepare_walk({device_, split, plan_.mesh_spacing()}, 0, {order()});
    std::vector<Vec3d> exact = picked(stride, false);
    const int32_t shares = device_.info().is_gpu ? 256 : 1;
    const Buffer<Vec3d> sums(device_, exact.size() * shares);
    device_.for_each({}, static_cast<int32_t>(sums.size()),
                     periodic::SumSampleNearby{
                         particles_.view(), order(), tree_.groups, plan_.box_size(), plan_.mesh_spacing(),
                         plan_.per_length(), per_mass(), softening_of_type_.span(), softening_factor_,
                         is_spline_, split.cloud.screening<double>(),
                         std::max(split.cloud.radius, is_spline_ ? 0 : plan_.softening_reach()), stride,
                         shares, sums.span()});
    size_t element = 0;
    for (const Vec3d sum : sums.download()) exact[element++ / shares] += sum;
    return exact;
  }

 private:
  void prepare_walk(const DeviceSplit<Real>& split, double tolerance, const periodic::Targets& targets) {
    {
      const Activity activity(device_, "forces.gravity: the mesh");
      mesh_.transform(particles_.view(), order().data(), split.order);
      mesh_.gather(split.kernel, to_edges_.data(), fields_.data());
    }
    const Activity activity(device_, "forces.gravity: building the tree");
    tree_.screening = split.screening;
    for (int level = 0; level < levels_.levels(); ++level)
      device_.for_each({}, levels_.cells_on(level),
                       periodic::SummarizeCells<Real>{tree_, level, levels_.first_cell(level)});
    device_.for_each({}, levels_.cells_on(1),
                     periodic::PlanGroups<Real>{tree_, numbering_, targets, static_cast<float>(tolerance)});
  }

  std::vector<Vec3d> picked(int32_t stride, bool is_walked) {
    const Buffer<Vec3d> values(device_, divide_up(count_, stride));
    device_.for_each({}, count_,
                     periodic::PickFields<Real>{tree_, order(), stride, is_walked, values.span()});
    return values.download();
  }

  Device& device_;
  const Particles& particles_;
  PeriodicPlan plan_;
  int32_t count_;
  bool is_spline_;
  double largest_softening_;
  double softening_factor_ = 1;  ///< This also brings lengths to the tree's units.
  MassMesh<Real> mesh_;
  RadixLevels levels_;
  fmm::Numbering numbering_;
  Buffer<UpperTriangular> to_edges_;
  Buffer<double> softening_of_type_;
  Buffer<float> softenings2_;
  Buffer<periodic::Cell<Real>> cells_{device_};
  Buffer<periodic::Group> groups_{device_};
  Buffer<MeshReading<Real>> fields_{device_, static_cast<size_t>(count_)};
  Buffer<Real> softening_slopes_{device_, static_cast<size_t>(count_)};
  periodic::Tree<Real> tree_;
};

}  // namespace mote
