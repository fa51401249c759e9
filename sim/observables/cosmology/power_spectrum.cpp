// The power spectrum of the density contrast, from cubic splines on a mesh.
#include "kernels/cosmology/shells.hpp"
#include "sim/forces/electrostatics/ewald_plan.hpp"
#include "sim/forces/gravity/mass_mesh.hpp"
#include "sim/observables/cosmology/cosmic_observable.hpp"

namespace mote {
namespace {

constexpr int spectrum_order = 4;

double longest_edge(const Box& box) { return std::max({box.size.x, box.size.y, box.size.z}); }

/// Aliases spoil the upper half of a mesh's wave numbers, so by default it has two points for each spacing.
int32_t shells_of(const ObservableConfig& settings, const System& system) {
  const Box& box = system.state.box;
  const double spacings = longest_edge(box) / system.spacing_in(box.volume());
  return static_cast<int32_t>(
      settings.bins.value_or(std::clamp<int64_t>(std::llround(spacings / 2), 4, 128)));
}

Vec3i spectrum_mesh(const ObservableConfig& settings, const System& system) {
  const Box& box = system.state.box;
  return shape_for(box, 1.0001 * longest_edge(box) / (4 * shells_of(settings, system)), 2 * spectrum_order)
      .size;
}

class PowerSpectrum final : public CosmicObservable {
 public:
  using CosmicObservable::CosmicObservable;

 private:
  Rows measure() override {
    const System& system = replica().system();
    Device& device = replica().device();
    MassMesh<float> mesh(device, system, spectrum_mesh(settings(), system));
    mesh.transform(replica().view(), nullptr, spectrum_order);
    const int32_t shells = shells_of(settings(), system);
    const double longest = longest_edge(replica().box());
    const Buffer<ShellSum> parts(device, static_cast<size_t>(shells) * mesh.shape().size.z);
    device.for_each({}, static_cast<int32_t>(parts.size()),
                    SumShells{mesh.shape(), reciprocals(replica().box().size) * longest, shells,
                              mesh.sharpening(), mesh.modes(), parts.span()});
    std::vector<ShellSum> sums(shells);
    size_t element = 0;
    for (const ShellSum& part : parts.download()) {
      ShellSum& sum = sums[element++ % shells];
      sum = {sum.modes + part.modes, sum.wave_numbers + part.wave_numbers, sum.power + part.power};
    }
    double squares = 0;
    for (const double mass : system.mass) squares += square(mass * mesh.per_mass());
    const double scale = volume() / square(mesh.total());
    return mapped(sums, [&](const ShellSum& sum) {
      return Named<double>{{"k", 2 * half_turn * length_unit() / longest * sum.wave_numbers / sum.modes},
                           {"power", scale * sum.power / sum.modes},
                           {"shot_noise", scale * squares},
                           {"modes", sum.modes}};
    });
  }
};

}  // namespace

void add_power_spectrum(ObservableKinds& kinds) {
  const auto complete = [](const ObservableDraft& draft) {
    draft.refuse_if(draft.settings.bins > 256, "bins", "a power spectrum has at most 256 shells");
  };
  const auto bytes = [](const ObservableConfig& settings, const Config& /*config*/, const System& system) {
    const Vec3d mesh = spectrum_mesh(settings, system).as<double>();
    return MassMesh<float>::bytes_per_point * mesh.x * mesh.y * mesh.z +
           sizeof(MeshPosition<float>) * 1.0 * system.size();
  };
  kinds.push_back(cosmic_observable<PowerSpectrum>("power_spectrum", "bins", complete, bytes));
}

}  // namespace mote
