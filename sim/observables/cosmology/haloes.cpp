// Friends-of-friends haloes: their catalogue, their members and their mass function.
#include <map>
#include <numeric>

#include "kernels/cosmology/friends.hpp"
#include "sim/base/vectors.hpp"
#include "sim/observables/cosmology/cosmic_observable.hpp"

namespace mote {
namespace {

class HaloSearch {
 public:
  HaloSearch(const Replica& replica, const ObservableConfig& settings)
      : device_(replica.device()), particles_(replica.view()), order_(device_, replica.count()) {
    const std::vector<double>& masses = replica.system().mass;
    const Box& box = replica.box();
    const auto with_mass = static_cast<double>(std::ssize(masses) - std::ranges::count(masses, 0.0));
    const double length = settings.linking_length.value() * std::cbrt(box.volume() / with_mass);
    grid_ = {.size = box.size, .per_edge = reciprocals(box.size)};
    Vec3i reach;
    for (int axis = 0; axis < 3; ++axis) {
      // A cell's diagonal is a little under the linking length.
      grid_.cells[axis] = static_cast<int32_t>(std::ceil(1.7321 * box.size[axis] / length));
      reach[axis] = std::min(2, grid_.cells[axis] / 2);
    }
    link(reach, length);
    list(static_cast<int32_t>(settings.least_members.value()));
  }

  /// The largest comes first.
  const std::vector<Halo>& haloes() const { return haloes_; }
  /// Returns the tags in the order to which a halo's first place refers.
  std::vector<int32_t> members() const { return order_.download(); }

 private:
  void link(Vec3i reach, double length) {
    const int32_t count = particles_.count();
    const Buffer<uint64_t> keys(device_, count);
    const Buffer<int32_t> by_cell(device_, count);
    Buffer<int32_t> parents(device_, count);
    device_.for_each({}, count, KeyByCell{particles_, grid_, keys.span(), order_.span()});
    device_.sort({keys.span(), order_.span(), sorted_keys_.span(), by_cell.span(),
                  static_cast<int>(std::bit_width(grid_.end_key()))});
    parents.zero();
    const FriendSets sets{parents.span()};
    device_.for_each(
        {}, count,
        LinkFriends{particles_, grid_, reach, square(length), sorted_keys_.span(), by_cell.span(), sets});
    device_.for_each({}, count, KeyBySet{sets, keys.span()});
    device_.sort({keys.span(), by_cell.span(), sorted_keys_.span(), order_.span(),
                  static_cast<int>(std::bit_width(static_cast<uint32_t>(count)))});
  }

  void list(int32_t least_members) {
    Buffer<Halo> found(device_);
    Buffer<int32_t> count(device_, 1);
    // The first pass only counts them.
    for (int pass = 0; pass < 2; ++pass) {
      count.zero();
      device_.for_each({}, particles_.count(),
                       ListHaloes{particles_, grid_, sorted_keys_.span(), order_.span(), least_members,
                                  found.span(), count.data()});
      found.reserve(count.download(0));
    }
    haloes_ = found.download();
    std::ranges::sort(haloes_, {}, [](const Halo& halo) { return std::pair(-halo.members, halo.first_tag); });
  }

  Device& device_;
  ParticleView particles_;
  FriendGrid grid_;
  Buffer<int32_t> order_;
  Buffer<uint64_t> sorted_keys_{device_, order_.size()};
  std::vector<Halo> haloes_;
};

class HaloCatalogue final : public CosmicObservable {
 public:
  static constexpr std::array columns{"halo", "members", "mass", "x",  "y",
                                      "z",    "vx",      "vy",   "vz", "dispersion"};

  using CosmicObservable::CosmicObservable;

 private:
  Rows measure() override {
    const Box& box = replica().box();
    return mapped(HaloSearch(replica(), settings()).haloes(), [&](const Halo& halo) {
      // A comoving snapshot has its box at the origin too.
      const Box wrapping{is_comoving() ? Vec3d{} : box.origin, box.size, 0, 0, 0, box.boundary};
      const Vec3d at = (halo.center - box.shift(wrapping.image_of(halo.center))) * (1 / length_unit());
      return row_under(columns,
                       {static_cast<double>(replica().system().id[halo.first_tag]),
                        static_cast<double>(halo.members), halo.mass / mass_unit(), at.x, at.y, at.z,
                        halo.velocity.x, halo.velocity.y, halo.velocity.z, std::sqrt(halo.dispersion2)});
    });
  }
};

class HaloMembers final : public CosmicObservable {
 public:
  static constexpr std::array columns{"halo", "id"};

  using CosmicObservable::CosmicObservable;

 private:
  Rows measure() override {
    const HaloSearch search(replica(), settings());
    std::vector<int32_t> members = search.members();
    const auto id_of = [&](int32_t tag) { return static_cast<double>(replica().system().id[tag]); };
    Rows rows;
    for (const Halo& halo : search.haloes()) {
      const std::span own = std::span(members).subspan(halo.first_place, halo.members);
      std::ranges::sort(own);
      for (const int32_t tag : own) rows.push_back(row_under(columns, {id_of(halo.first_tag), id_of(tag)}));
    }
    return rows;
  }
};

/// The bins are at fixed masses and reach that of the box, so that runs and copies can be compared. One that
/// the least halo would cut is left out.
class MassFunction final : public CosmicObservable {
 public:
  using CosmicObservable::CosmicObservable;

 private:
  Rows measure() override {
    const HaloSearch search(replica(), settings());
    const auto per_decade = static_cast<double>(settings().bins.value());
    const auto place_of = [&](double mass) { return per_decade * std::log10(mass / mass_unit()); };
    std::map<int64_t, double> counts;
    for (const Halo& halo : search.haloes()) ++counts[std::llround(std::floor(place_of(halo.mass)))];

    const std::vector<double>& masses = replica().system().mass;
    const double lightest =
        std::ranges::min(masses, {}, [](double mass) { return mass > 0 ? mass : INFINITY; });
    const double least = lightest * static_cast<double>(settings().least_members.value() - 1);
    Rows rows;
    double above = 0;
    const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
    for (int64_t bin = std::llround(std::floor(place_of(total) + 1e-9));
         static_cast<double>(bin) > place_of(least); --bin) {
      const auto mass_at = [&](double share) {
        return std::pow(10, (static_cast<double>(bin) + share) / per_decade);
      };
      above += counts[bin];
      rows.push_back({{"mass", mass_at(0.5)},
                      {"least_mass", mass_at(0)},
                      {"count", counts[bin]},
                      {"dn_dlog10m", counts[bin] * per_decade / volume()},
                      {"n_above", above / volume()}});
    }
    std::ranges::reverse(rows);
    return rows;
  }
};

void complete_haloes(const ObservableDraft& draft) {
  ObservableConfig& settings = draft.settings;
  settings.linking_length = settings.linking_length.value_or(0.2);
  settings.least_members = settings.least_members.value_or(20);
  if (settings.takes("bins")) settings.bins = settings.bins.value_or(5);
}

double halo_search_bytes(const ObservableConfig& /*settings*/, const Config& /*config*/,
                         const System& system) {
  return (2 * sizeof(uint64_t) + 3.0 * sizeof(int32_t)) * system.size();
}

template <class Class>
ObservableKind halo_catalogue(const char* name, const char* keys) {
  ObservableKind kind = cosmic_observable<Class>(name, keys, complete_haloes, halo_search_bytes);
  kind.catalogue_columns = [](const Config& config) {
    std::vector<std::string> columns(Class::columns.begin(), Class::columns.end());
    if (config.forces.background) columns.insert(columns.begin(), "redshift");
    return columns;
  };
  return kind;
}

}  // namespace

void add_halo_observables(ObservableKinds& kinds) {
  const char* const keys = "linking_length least_members";
  kinds.push_back(halo_catalogue<HaloCatalogue>("haloes", keys));
  kinds.push_back(halo_catalogue<HaloMembers>("halo_members", keys));
  kinds.push_back(cosmic_observable<MassFunction>("mass_function", "linking_length least_members bins",
                                                  complete_haloes, halo_search_bytes));
}

}  // namespace mote
