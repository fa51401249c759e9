#include "sim/observables/common/geometry.hpp"
#include "sim/observables/common/momentum_flux.hpp"
#include "sim/observables/common/selection.hpp"
#include "sim/observables/common/series_observable.hpp"

namespace mote {
namespace {

void add_tensor(Named<double>& row, const std::string& name, const Virial& tensor) {
  constexpr std::array suffixes = {"_xx", "_yy", "_zz", "_xy", "_xz", "_yz"};
  for (size_t k = 0; k < tensor.size(); ++k) row.emplace_back(name + suffixes.at(k), tensor.at(k));
}

/// The deformation gradient less the identity. It is upper triangular, as the boxes are.
Virial strain_between(const Box& start, const Box& now) {
  const auto moved = [&](Vec3d unit) {
    const Vec3d edges = start.in_edges(unit);
    return now.along_edges(edges) - start.along_edges(edges);
  };
  const Vec3d x = moved({1, 0, 0});
  const Vec3d y = moved({0, 1, 0});
  const Vec3d z = moved({0, 0, 1});
  return {x.x, y.y, z.z, y.x, z.x, z.y};
}

class StressObservable final : public SeriesObservable {
 public:
  StressObservable(const ObservableConfig& settings, Replica replica)
      : settings_(settings),
        replica_(replica),
        selection_(replica, members_of(replica.system(), settings.group)) {}

  void persist(Archive& archive, const std::string& prefix) override {
    SeriesObservable::persist(archive, prefix);
    archive.keep(prefix + "start", archive.restoring() ? start_.emplace() : start_.value());
  }

 private:
  Virial pressure_tensor() {
    Virial pressure =
        momentum_flux(replica_, settings_.group ? std::optional(selection_.members()) : std::nullopt);
    for (double& component : pressure)
      component *= replica_.units().energy_density_to_pressure / observed_volume(settings_, replica_.box());
    return pressure;
  }

  Named<double> measure(const SampleContext& /*sampling*/) override {
    if (!start_) start_ = replica_.unflipped_box();
    Virial tensor = pressure_tensor();
    Named<double> row;
    if (settings_.kind == observable_named("pressure_tensor")) {
      row.emplace_back("pressure", (tensor[0] + tensor[1] + tensor[2]) / replica_.system().dimensions);
      add_tensor(row, "pressure", tensor);
      return row;
    }
    for (double& component : tensor) component = 0 - component;  // Never a negative zero.
    add_tensor(row, "strain", strain_between(*start_, replica_.unflipped_box()));
    add_tensor(row, "stress", tensor);
    return row;
  }

  const ObservableConfig& settings_;
  Replica replica_;
  Selection selection_;
  std::optional<Box> start_;
};

}  // namespace

void add_stress_observables(ObservableKinds& kinds) {
  for (const char* name : {"pressure_tensor", "stress_strain"}) {
    kinds.push_back({.name = name,
                     .output = ObservableOutput::series,
                     .keys = "group area volume",
                     .needs_molecules = false,
                     .needs_three_dimensions = false,
                     .complete = nullptr,
                     .check = nullptr,
                     .device_bytes = nullptr,
                     .checkpoint_bytes = nullptr,
                     .make = make_observable<StressObservable>});
  }
}

}  // namespace mote
