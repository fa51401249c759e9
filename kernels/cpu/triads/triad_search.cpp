#include "kernels/triad_lists/triad_search.hpp"

#include <numeric>
#include <vector>

#include "kernels/core/launch.hpp"
#include "kernels/cpu/runtime/lanes.hpp"
#include "kernels/cpu/runtime/parallel.hpp"

namespace mote::cpu {
namespace {

struct Candidates {
  std::vector<RowStretch> stretches;
  std::vector<uint32_t> entries;
  std::vector<float> gaps2;
  std::vector<int32_t> shells;
  size_t count = 0;

  void collect(const TriadSearch& search) {
    count = 0;
    // In a loop of their own, the searches of several rows overlap.
    stretches.resize(search.stretches());
    for (int32_t k = 0; k < search.stretches(); ++k) stretches[k] = search.stretch(k);
    for (const RowStretch& stretch : stretches) {
      entries.resize(std::max(entries.size(), count + stretch.length + lanes));
      // The entries count upward until the row goes on in its next image.
      for (int32_t place = 0; place < stretch.length;) {
        const uint32_t first = stretch.entry(place);
        const int32_t run = std::min<int32_t>(stretch.length - place,
                                              stretch.first_slot + stretch.slots - TriadEntry::slot(first));
        std::iota(&entries[count], &entries[count + run], first);
        count += run;
        place += run;
      }
    }
    gaps2.resize(entries.size());
    if (count > 0) std::fill_n(&entries[count], lanes, 0);
    for (size_t first = 0; first < count; first += lanes) measure(search, first);
  }

  void measure(const TriadSearch& search, size_t first) {
    const uint32_t* const own = &entries[first];
    RecordLanes<TriadAnchor<float>, uint32_t> anchors;
    std::array<RecordLanes<TriadArm<float>, float>, 2> arms;
    anchors.gather([&](int lane) { return &search.anchor_of(own[lane]); });
    for (int arm = 0; arm < 2; ++arm)
      arms[arm].gather([&](int lane) { return &search.arm_of(own[lane], arm); });
    Lanes<float> found;
#pragma GCC unroll 1
    for (int lane = 0; lane < lanes; ++lane)
      found[lane] =
          search.gap2(own[lane], anchors.load(lane), arms[0].load(lane).offset, arms[1].load(lane).offset);
    std::ranges::copy(found, &gaps2[first]);
  }
};

void build_list(const SearchTriads& op, int32_t index, Candidates& candidates) {
  const TriadTables& tables = op.tables;
  const TriadSearch search(tables, index);
  const int32_t capacity = tables.list_capacity - list_overread;
  if (!search.fits() || search.partners() > capacity) return report_unfit_list(op, search, search.partners());
  uint32_t* const list = tables.list(index);
  for (int32_t k = 0; k < search.partners(); ++k) list[k] = search.partner_entry(k);
  candidates.collect(search);
  size_t count = 0;
  for (size_t k = 0; k < candidates.count; ++k) {
    candidates.entries[count] = candidates.entries[k];
    candidates.gaps2[count] = candidates.gaps2[k];
    count += candidates.gaps2[k] < square(tables.radius) ? 1 : 0;
  }
  for (const uint32_t partner : std::span(list, search.partners())) {
    const size_t k = std::find(candidates.entries.data(), candidates.entries.data() + count, partner) -
                     candidates.entries.data();
    if (k == count) continue;
    --count;
    candidates.entries[k] = candidates.entries[count];
    candidates.gaps2[k] = candidates.gaps2[count];
  }
  if (const auto length = static_cast<int32_t>(search.partners() + count); length > capacity)
    return report_unfit_list(op, search, length);

  std::vector<int32_t>& shells = candidates.shells;
  shells.resize(candidates.entries.size());
  std::transform(candidates.gaps2.data(), candidates.gaps2.data() + count, shells.data(),
                 [own = tables](float gap2) { return own.shell_of(std::sqrt(gap2)); });
  std::array<int32_t, list_shells> in_shell{};
  for (size_t k = 0; k < count; ++k) ++in_shell[shells[k]];
  int32_t* const ends = tables.shell_ends + static_cast<size_t>(index) * list_shells;
  std::exclusive_scan(in_shell.begin(), in_shell.end(), ends, search.partners());
  for (size_t k = 0; k < count; ++k) list[ends[shells[k]]++] = candidates.entries[k];
}

}  // namespace
}  // namespace mote::cpu

template <>
void mote::cpu::for_each(int threads, int32_t count, const SearchTriads& op) {
  constexpr int32_t lists_per_task = 64;
  const TriadTables& tables = op.tables;
  if (std::none_of(tables.states, tables.states + tables.replicas,
                   [](const TriadState& state) { return state.stale != 0; }))
    return;
  std::vector<Candidates> candidates(threads);
  run_tasks(threads, divide_up(count, lists_per_task), [&](int32_t task, int thread) {
    for (int32_t index = task * lists_per_task; index < std::min(count, (task + 1) * lists_per_task);
         ++index) {
      if (tables.states[tables.replica_of(index)].stale != 0) build_list(op, index, candidates[thread]);
    }
  });
}
