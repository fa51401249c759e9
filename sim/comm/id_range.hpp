// Each of several ranks builds, reads and describes one run of a short-range system's particles: its id
// range. No bonded interaction joins two ranges, so each is a system in itself and only totals need others.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/comm/communicator.hpp"

namespace mote {

/// Where a rank's rows lie among all. Every rank must make the same calls; with no ranks they cost nothing.
struct IdRange {
  Communicator* ranks = nullptr;
  int64_t first = 0;
  int64_t others = 0;  ///< How many rows the other ranks have.

  /// The rows must be in the order of the ranks.
  static IdRange of(Communicator* ranks, size_t own) {
    IdRange id_range{ranks};
    const std::vector<int64_t> sizes = id_range.allgather(static_cast<int64_t>(own));
    for (int32_t rank = 0; rank < std::ssize(sizes); ++rank) {
      if (rank < id_range.share().rank) id_range.first += sizes[rank];
      if (rank != id_range.share().rank) id_range.others += sizes[rank];
    }
    return id_range;
  }

  bool is_whole() const { return ranks == nullptr; }
  WorkShare share() const { return is_whole() ? WorkShare{} : ranks->share(); }

  /// Returns each rank's value.
  template <class T>
  std::vector<T> allgather(const T& own) const {
    return is_whole() ? std::vector<T>{own} : ranks->allgather<T>({&own, 1});
  }
  template <class T>
  T allreduce_max(T own) const {
    return std::ranges::max(allgather(own));
  }
  template <class T>
  T allreduce_min(T own) const {
    return std::ranges::min(allgather(own));
  }
  bool allreduce_or(bool own) const { return allreduce_max(static_cast<int32_t>(own)) != 0; }
  template <class Count>
  int64_t allreduce_sum(Count own) const {
    return allreduce_sums(std::vector{static_cast<int64_t>(own)}).front();
  }

  /// Sums equally long vectors, element by element.
  template <class T>
  std::vector<T> allreduce_sums(std::vector<T> own) const {
    return allreduce(std::move(own), std::plus());
  }
  template <class T, class Fold>
  std::vector<T> allreduce(std::vector<T> own, const Fold& fold) const {
    if (is_whole()) return own;
    const std::vector<T> all = ranks->allgather<T>(own);
    for (size_t k = 0; k < all.size(); ++k)
      own[k % own.size()] = k < own.size() ? all[k] : fold(own[k % own.size()], all[k]);
    return own;
  }

  /// Every rank's vector or string, one after another.
  template <class Values>
  Values allgatherv(Values own) const {
    if (is_whole()) return own;
    const std::vector<size_t> sizes = allgather(own.size());
    Values all;
    all.resize(std::reduce(sizes.begin(), sizes.end()));
    std::vector<Communicator::Message> outgoing;
    std::vector<Communicator::Message> incoming;
    std::span rest(all);
    for (int32_t rank = 0; rank < ranks->size(); rest = rest.subspan(sizes[rank++])) {
      outgoing.push_back({rank, std::as_writable_bytes(std::span(own))});
      incoming.push_back({rank, std::as_writable_bytes(rest.first(sizes[rank]))});
    }
    ranks->post(outgoing, incoming);
    ranks->complete();
    return all;
  }

  /// Sums in integers, so that they do not depend on how the terms are shared out. produce(add) is called
  /// twice, and must call add(bin, term) for each of this rank's.
  template <class Produce>
  std::vector<double> allreduce_exact_sums(size_t bins, const Produce& produce) const {
    __extension__ using Wide = __int128;
    std::vector<double> scales(bins);
    produce([&](size_t bin, double term) {
      scales[bin] = std::isnan(term) ? HUGE_VAL : std::max(scales[bin], std::abs(term));
    });
    scales = allreduce(std::move(scales), [](double a, double b) { return std::max(a, b); });
    for (double& scale : scales)
      scale = std::isinf(scale) ? std::nan("") : std::ldexp(1.0, 61 - std::ilogb(std::max(scale, 1e-280)));
    std::vector<Wide> words(bins);
    produce([&](size_t bin, double term) { words[bin] += std::llrint(term * scales[bin]); });
    words = allreduce_sums(std::move(words));
    for (size_t bin = 0; bin < bins; ++bin) scales[bin] = static_cast<double>(words[bin]) / scales[bin];
    return scales;
  }
  template <class Term>
  double allreduce_exact_sum(size_t count, const Term& term) const {
    const auto produce = [&](const auto& add) {
      for (size_t k = 0; k < count; ++k) add(0, term(k));
    };
    return allreduce_exact_sums(1, produce).front();
  }
  double allreduce_exact_sum(std::span<const double> terms) const {
    return allreduce_exact_sum(terms.size(), [&](size_t k) { return terms[k]; });
  }
};

}  // namespace mote
