#include "sim/builders/astro/perturbation.hpp"

#include "kernels/core/errors.hpp"
#include "sim/builders/parts/sampling.hpp"

namespace mote {
namespace {

void check_ranges(const BodyConfig& body, const PerturbConfig& by) {
  if (by.mass > body.mass) throw InputError("perturb.mass could make the mass negative");
  if (!body.has_elements() && (by.a || by.e || by.inclination || by.node || by.argument || by.anomaly))
    throw InputError("perturb changes orbital elements, and this body has none");
  if (by.a && *by.a >= std::abs(body.a ? *body.a : body.pericentre.value()))
    throw InputError("perturb.a must be less than the length that it changes");
  if (by.e && (body.a || body.mean_anomaly || by.anomaly) && *by.e >= std::abs(1 - body.e.value_or(0)))
    throw InputError("perturb.e could take the eccentricity across 1");
  if (by.anomaly && !body.true_anomaly && body.e == 1)
    throw InputError("a parabola has no mean anomaly to perturb; give true_anomaly");
}

}  // namespace

BodyConfig perturbed(BodyConfig body, uint32_t index, PartRandom random, Named<double>* drawn) {
  if (!body.perturb) return body;
  const PerturbConfig by = *body.perturb;
  check_ranges(body, by);
  uint32_t element = 0;
  const auto draw = [&](const char* name, std::optional<double>& value, std::optional<double> reach) {
    const RandomWords words = random.for_component(element++).words(RandomPurpose::elements, index);
    if (!reach) return;
    value = value.value_or(0) + *reach * (2 * uniform<double>(words[0]) - 1);
    if (&value == &body.e) value = std::abs(*value);
    if (drawn != nullptr) drawn->emplace_back(name, *value);
  };
  std::optional<double> mass = body.mass;
  draw("mass", mass, by.mass);
  body.mass = *mass;
  draw(body.a ? "a" : "pericentre", body.a ? body.a : body.pericentre, by.a);
  draw("e", body.e, by.e);
  draw("inclination", body.angles.inclination, by.inclination);
  draw("node", body.angles.node, by.node);
  draw("argument", body.angles.argument, by.argument);
  draw(body.true_anomaly ? "true_anomaly" : "mean_anomaly",
       body.true_anomaly ? body.true_anomaly : body.mean_anomaly, by.anomaly);
  return body;
}

}  // namespace mote
