// This radix sort goes from the lowest digit up. It is stable, so how the work is split changes no order.
#include <array>
#include <utility>
#include <vector>

#include "kernels/cpu/runtime/hot_loops.hpp"
#include "kernels/cpu/runtime/parallel.hpp"

namespace mote::cpu {
namespace {

constexpr int widest_digit = 10;
constexpr size_t least_share = 8192;

struct Digit {
  int shift, bits;

  size_t of(uint64_t key) const { return key >> shift & ((size_t{1} << bits) - 1); }
};

void sort_by(int threads, Digit digit, const SortJob& job) {
  const size_t count = job.keys.size();
  const size_t share = std::max(least_share, divide_up<size_t>(count, threads));
  std::vector<std::array<uint32_t, 1 << widest_digit>> places(divide_up(count, share));
  const auto for_each_item = [&](const auto& visit) {
    run_tasks(threads, static_cast<int32_t>(places.size()), [&](int32_t task, int /*thread*/) {
      for (size_t i = task * share, end = std::min(count, i + share); i < end; ++i)
        visit(i, places[task][digit.of(job.keys[i])]);
    });
  };
  for_each_item([](size_t /*i*/, uint32_t& seen) { ++seen; });
  uint32_t before = 0;
  for (size_t value = 0; value < size_t{1} << digit.bits; ++value) {
    for (auto& of_task : places) before += std::exchange(of_task[value], before);
  }
  for_each_item([&](size_t i, uint32_t& next) {
    const uint32_t place = next++;
    job.sorted_keys[place] = job.keys[i];
    job.sorted_values[place] = job.values[i];
  });
}

}  // namespace

void sort(int threads, const SortJob& job) {
  const int passes = std::max(1, divide_up(job.key_bits, widest_digit));
  const int bits = divide_up(job.key_bits, passes);
  std::vector<uint64_t> keys(passes > 1 ? job.keys.size() : 0);
  std::vector<int32_t> values(keys.size());
  SortJob pass = job;
  for (int done = 0; done < passes; ++done) {
    // The two targets alternate, so that the last is the job's.
    const bool is_aside = (passes - done) % 2 == 0;
    pass.sorted_keys = is_aside ? keys : job.sorted_keys;
    pass.sorted_values = is_aside ? values : job.sorted_values;
    sort_by(threads, {done * bits, std::min(bits, job.key_bits - done * bits)}, pass);
    pass.keys = pass.sorted_keys.first(job.keys.size());
    pass.values = pass.sorted_values;
  }
}

}  // namespace mote::cpu
