#include "sim/observables/common/slab.hpp"

#include <numeric>

namespace mote {
namespace {

/// Slabs across the axis along which the points spread farthest, with equally many in each.
class SlabCuts {
 public:
  SlabCuts(Communicator& ranks, const Box& box, std::span<const SearchPoint> points) : box_(box) {
    Bounds bounds{Vec3d{1, 1, 1} * HUGE_VAL, Vec3d{1, 1, 1} * -HUGE_VAL};
    const auto take_in = [&](const Bounds& more) {
      bounds = {lower(bounds.low, more.low), upper(bounds.high, more.high)};
    };
    for (const SearchPoint& point : points)
      take_in({box.fractional(point.position), box.fractional(point.position)});
    std::ranges::for_each(IdRange{&ranks}.allgather(bounds), take_in);
    const auto spread = [&](int axis) {
      return (bounds.high[axis] - bounds.low[axis]) * box.perpendicular_width(axis);
    };
    axis_ = std::max({0, 1, 2}, [&](int a, int b) { return spread(a) < spread(b); });
    low_ = bounds.low[axis_];
    high_ = bounds.high[axis_];
    std::vector<int64_t> keys;
    for (const SearchPoint& point : points) keys.push_back(key_at(box.fractional(point.position)[axis_]));
    cuts_ = Cuts::even(ranks, std::move(keys));
  }

  int32_t owner_of(Vec3d position) const { return cuts_.rank_of(key_at(box_.fractional(position)[axis_])); }

  /// Calls visit(rank), in rising order, for each whose slab is within range.
  template <class Visit>
  void for_each_near(Vec3d position, double range, const Visit& visit) const {
    const double along = box_.fractional(position)[axis_];
    const double reach = 1.000001 * range / box_.perpendicular_width(axis_);
    const int images = box_.periodic(axis_) ? 1 : 0;
    int32_t next = 0;
    for (int image = -images; image <= images; ++image) {
      if (along + image + reach < low_ || along + image - reach > high_) continue;
      next = std::max(next, cuts_.rank_of(key_at(along + image - reach)));
      for (const int32_t last = cuts_.rank_of(key_at(along + image + reach)); next <= last; ++next)
        visit(next);
    }
  }

 private:
  int64_t key_at(double along) const {
    return high_ > low_ ? std::llrint(std::clamp((along - low_) / (high_ - low_), 0.0, 1.0) * 0x1p50) : 0;
  }

  Box box_;
  int axis_;
  double low_, high_;
  Cuts cuts_;
};

}  // namespace

Slab::Slab(Device& device, Communicator& ranks, const Box& box, std::span<const SearchPoint> points,
           double range)
    : positions_(device), tags_(device), roles_(device) {
  std::vector<SearchPoint> own(points.size());
  device.download(own.data(), points.data(), points.size_bytes());
  const SlabCuts cuts(ranks, box, own);
  std::vector<SearchPoint> sent;
  std::vector<int32_t> destinations;
  for (const SearchPoint& point : own) {
    const int32_t owner = cuts.owner_of(point.position);
    cuts.for_each_near(point.position, range, [&](int32_t rank) {
      destinations.push_back(rank);
      sent.push_back(
          {point.position, point.tag, rank == owner ? point.roles : point.roles & ~SearchPoint::center});
      sent_tags_.push_back(rank == owner ? point.tag : -1);
    });
  }
  own = all_to_all_.emplace(ranks, destinations)(std::move(sent));

  std::vector<double> positions(3 * own.size());
  std::vector<int32_t> tags(own.size());
  std::vector<std::uint8_t> roles(own.size());
  std::iota(tags.begin(), tags.end(), 0);
  for (const int32_t i : tags) {
    Vec3Array<double>{positions.data(), own.size()}.store(i, own[i].position);
    roles[i] = static_cast<std::uint8_t>(own[i].roles);
  }
  positions_ = {device, positions};
  tags_ = {device, tags};
  roles_ = {device, roles};
}

std::vector<double> Slab::send_to_output_copy(std::vector<double> values, size_t tags) const {
  values = all_to_all_->back(std::move(values));
  std::vector<double> by_tag(tags);
  for (size_t k = 0; k < values.size(); ++k) {
    if (sent_tags_[k] >= 0) by_tag[sent_tags_[k]] = values[k];
  }
  return by_tag;
}

}  // namespace mote
