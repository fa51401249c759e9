#include <algorithm>
#include <numeric>

#include "kernels/integrate/verlet.hpp"
#include "kernels/particles/reductions.hpp"
#include "tests/support/support.hpp"

using namespace mote;
using namespace mote::test;

DEVICE_TEST("sorting is stable") {
  const size_t count = GENERATE(1, 1000, 11264, 20001);
  Random random(count);
  std::vector<uint64_t> keys(count);
  const int bits = GENERATE(6, 17, 36, 64);
  for (uint64_t& key : keys) {
    const int shift = std::min(bits - 6, static_cast<int>(random.between(0, bits)));
    key = static_cast<uint64_t>(random.between(0, 50)) << shift;
  }
  std::vector<int32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  const Buffer<uint64_t> in(device, keys);
  const Buffer<int32_t> values(device, order);
  const Buffer<uint64_t> out(device, count);
  const Buffer<int32_t> sorted_values(device, count);
  device.sort({in.span(), values.span(), out.span(), sorted_values.span(), bits});
  std::stable_sort(order.begin(), order.end(), [&](int32_t a, int32_t b) { return keys[a] < keys[b]; });
  CHECK(sorted_values.download() == order);
  std::ranges::sort(keys);
  CHECK(out.download() == keys);
}

DEVICE_TEST("a scan gives the sum of all that come before") {
  const size_t count = GENERATE(1, 33, 4608, 4609);
  Random random(count);
  std::vector<uint32_t> values(count);
  for (uint32_t& value : values) value = static_cast<uint32_t>(random.between(0, 1000));
  const Buffer<uint32_t> scanned(device, values);
  device.exclusive_scan(scanned.span());
  std::exclusive_scan(values.begin(), values.end(), values.begin(), 0U);
  CHECK(scanned.download() == values);
}

DEVICE_TEST("a reduction keeps its segments apart") {
  const int32_t length = GENERATE(1, 300, 5000, 7001);
  std::vector<EnergyVirial<double>> energy_virials(size_t{3} * length);
  for (size_t i = 0; i < energy_virials.size(); ++i) energy_virials[i].energy = static_cast<double>(i);
  const Buffer<EnergyVirial<double>> values(device, energy_virials);
  const Buffer<Totals> sums(device, 3);
  device.reduce({}, length, SumEnergyVirial<double>{values.span()}, sums.span());
  for (int segment = 0; segment < 3; ++segment) {
    CHECK(sums.download(segment)[0] == length * (segment * 1.0 * length + (length - 1) / 2.0));
  }
}

DEVICE_TEST("a halt stops later launches only") {
  const Buffer<Control> control(device, std::vector{Control{.halt_index = 5}});
  const Buffer<Control> marks(device, std::vector<Control>(2));
  device.for_each({control.data(), 5}, 1, ResetControl{marks.data(), 7});
  device.for_each({control.data(), 6}, 1, ResetControl{marks.data() + 1, 7});
  CHECK(marks.download(0).first_step == 7);
  CHECK(marks.download(1).first_step == 0);
}

DEVICE_TEST("running out of memory is an error that says so") {
  CHECK_THROWS_WITH(Buffer<double>(device, size_t{1} << 50), contains("out of") && contains("MiB more"));
  CHECK(Buffer<double>(device, std::vector{1.5}).download(0) == 1.5);
}
