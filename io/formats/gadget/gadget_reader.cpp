// Finds the files of a snapshot, and checks that they belong together.
#include <fmt/format.h>

#include "io/formats/common/hdf5.hpp"
#include "io/formats/gadget/gadget.hpp"
#include "io/formats/gadget/gadget_file.hpp"
#include "kernels/core/errors.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

template <class Work>
auto naming_gadget_file(const fs::path& path, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
}

/// Members are named like snap.3 or snap.3.hdf5.
std::vector<fs::path> gadget_members_of(const fs::path& path, int64_t files) {
  if (files == 1) return {path};
  const auto is_member_number = [&](const fs::path& extension) {
    const int64_t number = extension.empty() ? -1 : parse_integer(extension.string().substr(1)).value_or(-1);
    return number >= 0 && number < files && extension == fmt::format(".{}", number);
  };
  const bool ends_in_number = is_member_number(path.extension());
  const fs::path numbered = ends_in_number ? path.filename() : path.stem();
  if (!is_member_number(numbered.extension())) {
    throw InputError(fmt::format(
        "it is one of {} files, but is not named like snap.0 or snap.0.hdf5, so the others cannot be found",
        files));
  }
  std::vector<fs::path> members;
  for (int64_t index = 0; index < files; ++index) {
    const fs::path& member = members.emplace_back(
        path.parent_path() / fmt::format("{}.{}{}", numbered.stem().string(), index,
                                         ends_in_number ? "" : path.extension().string()));
    std::error_code ignored;
    if (!fs::is_regular_file(member, ignored)) {
      throw InputError(fmt::format("it is one of {} files, and {} is missing", files, member.string()));
    }
  }
  return members;
}

GadgetHeader gadget_header_of(const fs::path& path, bool is_binary) {
  std::ifstream file = open_input(path);
  return naming_gadget_file(
      path, [&] { return is_binary ? read_gadget_binary_header(file) : read_gadget_hdf5_header(path); });
}

}  // namespace

void check_gadget_headers(std::span<const GadgetHeader> members) {
  const GadgetHeader& first = members.front();
  if (!std::isfinite(first.time + first.redshift + first.omega_matter + first.hubble) ||
      first.redshift <= -1) {
    throw InputError("its header's time, redshift or cosmology is impossible");
  }
  std::vector<int64_t> sums(first.counts.size());
  int64_t all = 0;
  for (size_t index = 0; index < members.size(); ++index) {
    const GadgetHeader& member = members[index];
    if (member.files != first.files || member.time != first.time || member.totals != first.totals) {
      throw InputError(fmt::format("files 0 and {} of its set are from different snapshots", index));
    }
    for (size_t type = 0; type < sums.size(); ++type) {
      sums[type] += member.counts[type];
      all += member.counts[type];
      if (all > max_particles) {
        throw InputError(
            fmt::format("it claims {} bodies or more, and a run can hold {}", all, max_particles));
      }
    }
  }
  if (all == 0) throw InputError("it has no bodies");
  // Some makers of initial conditions leave out the totals of a single file.
  if (first.files == 1 && first.totals == std::vector<int64_t>(sums.size())) return;
  // Scripts that cut a snapshot down leave its totals as they were.
  if (first.says_it_is_alone) return;
  for (size_t type = 0; type < sums.size(); ++type) {
    if (sums[type] == first.totals[type]) continue;
    throw InputError(fmt::format("its header gives a total of {} bodies of type {}, but there are {}",
                                 first.totals[type], type, sums[type]));
  }
}

std::optional<StatedCosmology> cosmology_in_gadget(const fs::path& path) {
  try {
    const bool is_binary = is_gadget_binary(path);
    if (!is_binary && !h5::starts_as_hdf5(path)) return std::nullopt;
    return cosmology_in(gadget_header_of(path, is_binary));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

GadgetSnapshot read_gadget(const fs::path& path, std::optional<UnitSystem> units, CosmicLengths lengths) {
  open_input(path);
  const bool is_binary = is_gadget_binary(path);
  const auto header_of = [&](const fs::path& member) { return gadget_header_of(member, is_binary); };
  const GadgetHeader named = header_of(path);
  const std::vector<fs::path> members =
      naming_gadget_file(path, [&] { return gadget_members_of(path, named.files); });
  std::vector<GadgetHeader> headers;
  headers.reserve(members.size());
  for (const fs::path& member : members) headers.push_back(member == path ? named : header_of(member));
  naming_gadget_file(path, [&] { check_gadget_headers(headers); });

  StoredBodies bodies;
  for (size_t index = 0; index < members.size(); ++index) {
    naming_gadget_file(members[index], [&] {
      if (!is_binary) return append_gadget_hdf5(members[index], headers[index], bodies);
      std::ifstream file = open_input(members[index]);
      append_gadget_binary(file, headers[index], bodies);
    });
  }
  return {named.dialect, named.files, naming_gadget_file(path, [&] {
            return interpret_gadget(std::move(bodies), headers.front(), units, lengths, path.string());
          })};
}

}  // namespace mote
