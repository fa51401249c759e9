#include <algorithm>

#include "kernels/cpu/runtime/hot_loops.hpp"
#include "kernels/cpu/runtime/lanes.hpp"
#include "kernels/cpu/runtime/parallel.hpp"
#include "kernels/gravity/gravity_pass.hpp"

namespace mote::cpu {
namespace {

/// A task is one group against this many chunks: few enough that float sums stay accurate.
constexpr int32_t chunks_per_task = 32;

template <class Real, bool WithPotential>
class Group {
 public:
  Group(const GravityScene& scene, int32_t group)
      : scene_(scene),
        softening_(scene.scaled_softening<Real>()),
        frame_(scene, group, softening_),
        first_(group * group_bodies),
        count_(std::min(group_bodies, scene.count - first_)) {
    for (int32_t k = 0; k < divide_up(count_, lanes) * lanes; ++k) {
      const LocalBody<Real> body = frame_.localize(scene.body(first_ + k, scale_));
      at_.store(k, body.at);
      rest_.store(k, body.rest);
      mass_[k] = body.mass;
    }
  }

  void meet_chunk(int32_t chunk) {
    const bool near = frame_.is_near(chunk);
    for (int32_t j = chunk * chunk_bodies; j < std::min((chunk + 1) * chunk_bodies, scene_.count); ++j) {
      if (!near) {
        meet<Encounter::far>(j);
      } else if (softening_.spline_radius > 0) {
        meet<Encounter::near_with_spline>(j);
      } else {
        meet<Encounter::near>(j);
      }
    }
  }

  void publish() const {
    for (int32_t k = 0; k < count_; ++k) {
      scene_.add<WithPotential>(first_ + k, acceleration_.load(k), depth_[k]);
    }
  }

 private:
  template <Encounter Kind>
  void meet(int32_t j) {
    const LocalBody<Real> other = frame_.localize(scene_.body(j, scale_));
    const Softening<Real> softening = softening_;
    const int32_t partners = std::min(count_, j - first_);
    Vec3Lanes<Real> reaction;
    Lanes<Real> reaction_depth{};
    for (int32_t base = 0; base < partners; base += lanes) {
#pragma GCC unroll 1
      for (int lane = 0; lane < lanes; ++lane) {
        const int32_t k = base + lane;
        const LocalBody<Real> own{at_.load(k), mass_[k], rest_.load(k)};
        Vec3<Real> d;
        const PointField<Real> field = field_between<Kind>(own, other, softening, k < partners, d);
        acceleration_.store(k, scale_add(other.mass * field.pull, d, acceleration_.load(k)));
        reaction.store(lane, scale_add(-own.mass * field.pull, d, reaction.load(lane)));
        if constexpr (WithPotential) {
          depth_[k] = std::fma(other.mass, field.depth, depth_[k]);
          reaction_depth[lane] = std::fma(own.mass, field.depth, reaction_depth[lane]);
        }
      }
    }
    scene_.add<WithPotential>(j, reaction.sum(), lane_sum(reaction_depth));
  }

  const GravityScene& scene_;
  double scale_ = scene_.per_length();
  Softening<Real> softening_;
  GroupFrame<Real> frame_;
  int32_t first_;
  int32_t count_;
  Vec3Lanes<Real, group_bodies> at_, rest_, acceleration_;
  Lanes<Real, group_bodies> mass_{}, depth_{};
};

template <class Real, bool WithPotential>
void sum_pairs(int threads, const GravityScene& scene) {
  const int32_t chunks = divide_up(scene.count, chunk_bodies);
  run_tasks(threads, divide_up(scene.count, group_bodies * scene.share.ranks),
            [&](int32_t turn, int /*thread*/) {
              const int32_t index = scene.share.item_at(turn);
              for (int32_t begin = index * chunks_per_group; begin < chunks; begin += chunks_per_task) {
                Group<Real, WithPotential> group(scene, index);
                for (int32_t chunk = begin; chunk < std::min(begin + chunks_per_task, chunks); ++chunk) {
                  group.meet_chunk(chunk);
                }
                group.publish();
              }
            });
}

}  // namespace

void direct_gravity(int threads, const AnyGravityPass& pass) {
  std::visit(
      [&]<class Real>(const GravityPass<Real>& typed) {
        const auto run = typed.with_potential ? sum_pairs<Real, true> : sum_pairs<Real, false>;
        run(threads, typed.scene);
      },
      pass);
}

}  // namespace mote::cpu
