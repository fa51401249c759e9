#include "kernels/gravity/softening.hpp"
#include "kernels/math/fixed_point.hpp"
#include "kernels/math/random.hpp"
#include "kernels/pair/lennard_jones.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

namespace {

template <class Function>
double derivative(Function f, double x) {
  constexpr double h = 1e-6;
  return (f(x + h) - f(x - h)) / (2 * h);
}

}  // namespace

TEST_CASE("Philox gives the published known answers") {
  CHECK(philox({0, 0, 0, 0}, 0) == RandomWords{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822) ==
        RandomWords{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("Lennard-Jones has its minimum and slope where the formula puts them") {
  const auto potential = LennardJones<double>::with(0.7, 1.3);
  CHECK_THAT(potential(square(1.3)).energy, WithinAbs(0, 1e-14));
  CHECK_THAT(potential(square(1.3) * std::cbrt(2)).energy, WithinRel(-0.7, 1e-14));
  for (const double r : {1.1, 1.7, 3.0}) {
    const double slope = derivative([&](double x) { return potential(x * x).energy; }, r);
    CHECK_THAT(potential(r * r).force_over_r * r, WithinRel(-slope, 1e-7));
  }
}

TEST_CASE("softened fields are the derivatives of their potentials") {
  const Softening<double> softening =
      GENERATE(Softening<double>{.plummer = 0.5}, Softening<double>{.spline_radius = 1.4});
  const auto field = [&](double r) { return softening.field(r * r + softening.floor()); };
  CHECK_THAT(field(0).depth, WithinRel(1 / 0.5, 1e-14));
  for (const double r : {0.1, 0.69, 0.7, 0.71, 1.2, 1.4, 3.0}) {
    CHECK_THAT(field(r).pull * r, WithinRel(-derivative([&](double x) { return field(x).depth; }, r), 1e-7));
    CHECK_THAT(field(r).slope * r, WithinRel(derivative([&](double x) { return field(x).pull; }, r), 1e-5));
  }
}

TEST_CASE("a float goes into the same fixed-point words as its double") {
  Random random(9);
  for (int trial = 0; trial < 5000; ++trial) {
    const auto term = static_cast<float>(random.between(-1, 1) * std::exp2(random.between(-110, 90)));
    std::array<uint64_t, FixedPointSums::planes> narrow{};
    std::array<uint64_t, FixedPointSums::planes> wide{};
    FixedPointSums{narrow.data(), 1}.add(0, term);
    FixedPointSums{wide.data(), 1}.add(0, static_cast<double>(term));
    REQUIRE(narrow == wide);
  }
}

TEST_CASE("fixed-point sums ignore order, span 40 decades and flag what does not fit") {
  std::vector<uint64_t> words(size_t{4} * FixedPointSums::planes);
  const FixedPointSums sums{words.data(), 4};
  Random random(1);
  std::vector<double> terms(1000);
  for (double& term : terms) term = random.between(-1, 1) * std::pow(10, random.between(-20, 20));
  for (size_t i = 0; i < terms.size(); ++i) {
    sums.add(0, terms[i]);
    sums.add(1, terms[terms.size() - 1 - i]);
  }
  CHECK(sums.total(0) == sums.total(1));
  sums.add(0, 1e-9);
  for (const double term : terms) sums.add(0, -term);
  CHECK_THAT(sums.total(0), WithinRel(1e-9, 1e-14));
  sums.add(2, 1e30);
  sums.add(3, std::nan(""));
  CHECK(std::isnan(sums.total(2)));
  CHECK(std::isnan(sums.total(3)));
}
