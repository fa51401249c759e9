#pragma once

#include "sim/comm/id_range.hpp"

namespace mote {

/// Sends rows in host memory to the ranks that are named for them. They arrive in the order of their senders,
/// and from each in the order that they had.
class AllToAllPlan {
 public:
  AllToAllPlan(Communicator& ranks, std::span<const int32_t> destinations);

  /// Sends rows of `width` values, and returns those that arrive.
  template <class T>
  std::vector<T> operator()(std::vector<T> values, size_t width = 1) const {
    std::vector<T> sorted(values.size());
    for (size_t row = 0; row < places_.size(); ++row)
      std::copy_n(&values[row * width], width, &sorted[places_[row] * width]);
    values.assign(arrivals_ * width, {});
    exchange(std::as_writable_bytes(std::span(sorted)), leaving_, std::as_writable_bytes(std::span(values)),
             arriving_, width * sizeof(T));
    return values;
  }

  /// Takes an answer for each row that arrived, and returns one for each that was sent.
  template <class T>
  std::vector<T> back(std::vector<T> answers, size_t width = 1) const {
    std::vector<T> sorted(places_.size() * width);
    exchange(std::as_writable_bytes(std::span(answers)), arriving_, std::as_writable_bytes(std::span(sorted)),
             leaving_, width * sizeof(T));
    answers.resize(sorted.size());
    for (size_t row = 0; row < places_.size(); ++row)
      std::copy_n(&sorted[places_[row] * width], width, &answers[row * width]);
    return answers;
  }

 private:
  void exchange(std::span<std::byte> given, std::span<const int32_t> given_rows, std::span<std::byte> taken,
                std::span<const int32_t> taken_rows, size_t row_bytes) const;

  Communicator& ranks_;
  std::vector<int32_t> leaving_, arriving_, places_;
  size_t arrivals_ = 0;
};

/// Divides the keys from 0 to 2^63 into one run for each rank.
struct Cuts {
  std::vector<uint64_t> starts;  ///< Of each rank but the first.

  /// Each run gets equally many of all ranks' keys.
  static Cuts even(Communicator& ranks, std::vector<int64_t> keys);
  /// Each run holds its rank's own rows.
  static Cuts between(const IdRange& id_range) {
    const std::vector<uint64_t> firsts = id_range.allgather<uint64_t>(id_range.first);
    return {{firsts.begin() + 1, firsts.end()}};
  }
  int32_t rank_of(int64_t key) const {
    return static_cast<int32_t>(std::ranges::upper_bound(starts, static_cast<uint64_t>(key)) -
                                starts.begin());
  }
};

/// Makes the plan in which rank_of(k) names each row's rank.
template <class RankOf>
AllToAllPlan distribute_rows(Communicator& ranks, size_t rows, const RankOf& rank_of) {
  std::vector<int32_t> destinations(rows);
  for (size_t row = 0; row < rows; ++row) destinations[row] = rank_of(row);
  return {ranks, destinations};
}

}  // namespace mote
