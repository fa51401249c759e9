#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>
#include "io/formats/charmm/charmm_parameters.hpp"
#include "io/formats/common/particle_rows.hpp"
#include "io/formats/topology/topology_builder.hpp"
#include "sim/base/names.hpp"
#include "sim/base/rotation.hpp"

namespace mote {

namespace {

class PsfReader {
 public:
  explicit PsfReader(const TopologyRequest& request)
      : input_(request.path), lines_(input_, request.path.string()) {
    if (request.inputs.parameters.empty())
      throw InputError(
          "a psf file has no force field in it; list the prm, rtf and str files under parameters");
    for (const std::filesystem::path& path : request.inputs.parameters) parameters_.read(path);
  }

  TopologyFile read() {
    if (!next_filled_line(lines_) || !uppercase(trim(lines_.line())).starts_with("PSF"))
      lines_.fail("a psf file starts with PSF");
    if (uppercase(lines_.line()).find("DRUDE") != std::string::npos)
      lines_.fail("Drude particles are not supported");
    while (lines_.next()) {
      const size_t mark = lines_.line().find('!');
      const std::vector<std::string> counts = words_in(lines_.line().substr(0, mark));
      const std::vector<std::string> heading = words_in(uppercase(lines_.line().substr(mark + 1)), ":");
      if (mark != std::string_view::npos && !counts.empty() && !heading.empty() && parse_integer(counts[0])) {
        read_section(heading[0], mapped(counts, [&](const std::string& word) {
                       return lines_.integer(word, "a count");
                     }));
      } else if (!is_skipping_ && !counts.empty()) {
        lines_.fail("there are more rows than the section's heading counts");
      }
    }
    for (const char* needed : {"NATOM", "NBOND", "NTHETA", "NPHI", "NIMPHI"}) {
      if (!sections_.contains(needed)) lines_.fail(fmt::format("the file ends with no section {}", needed));
    }
    return at_place([&] { return lines_.name(); },
                    [&] {
                      add_exclusions_and_one_four_pairs();
                      return std::move(builder_).finish();
                    });
  }

 private:
  using Members = TopologyBuilder::Members;
  using Table = CharmmParameters::Table;
  using Values = CharmmParameters::Values;

  template <class Work>
  void at_line(const Work& work) {
    at_place([&] { return fmt::format("{}:{}", lines_.name(), lines_.number()); }, work);
  }

  void read_section(const std::string& name, const std::vector<int64_t>& counts) {
    static const std::map<std::string, std::pair<Table, size_t>> lists = {{"NBOND", {Table::bond, 2}},
                                                                          {"NTHETA", {Table::angle, 3}},
                                                                          {"NPHI", {Table::dihedral, 4}},
                                                                          {"NIMPHI", {Table::improper, 4}},
                                                                          {"NCRTERM", {Table::cmap, 8}}};
    if (std::ranges::any_of(counts, [](int64_t count) { return count < 0 || count > max_particles; }))
      lines_.fail("the count is out of range");
    if (!sections_.insert(name).second) lines_.fail("this is the second section " + shown(name));
    is_skipping_ = name == "NTITLE" || name == "NDON" || name == "NACC" || name == "NGRP" ||
                   name == "MOLNT" || (name == "NNB" && counts[0] == 0);
    if (is_skipping_) return;
    if (name == "NATOM") {
      for (int64_t row = 0; row < counts[0]; ++row) add_atom(next_words());
    } else if (lists.contains(name)) {
      const std::pair<Table, size_t> list = lists.at(name);
      for (int64_t row = 0; row < counts[0]; ++row) {
        const Members members = next_atoms(list.second);
        at_line([&] { add_interaction(list.first, members); });
      }
    } else if (name == "NNB") {
      read_exclusions(counts[0]);
    } else if (name == "NUMLP") {
      read_lone_pairs(counts.front(), counts.back());
    } else if (counts[0] > 0) {
      lines_.fail(fmt::format("the section {} is not supported", shown(name)));
    }
    if (!pending_.empty()) lines_.fail("there are more values than the section's heading counts");
  }

  std::vector<std::string> next_words() {
    if (!next_filled_line(lines_) || lines_.line().find('!') != std::string_view::npos)
      lines_.fail("there are fewer rows than the section's heading counts");
    return words_in(lines_.line());
  }

  int64_t next_number(int64_t least, int64_t most) {
    if (pending_.empty()) {
      pending_ = next_words();
      std::ranges::reverse(pending_);
    }
    const int64_t number = lines_.integer(pending_.back(), "an atom's number");
    pending_.pop_back();
    if (number < least || number > most)
      lines_.fail(fmt::format("{} is not from {} to {}", number, least, most));
    return number;
  }

  Members next_atoms(size_t count) {
    Members members;
    while (members.size() < count)
      members.push_back(static_cast<int32_t>(next_number(1, builder_.atoms())) - 1);
    return members;
  }

  /// CHARMM gives minus the well's depth, and the distance of its bottom.
  static VdwParameters vdw_of(double depth, double bottom) {
    return {std::abs(depth), bottom / std::pow(2.0, 1.0 / 6)};
  }

  const Values& own_vdw(const std::string& type) const {
    const std::span<const Values> found = parameters_.find(Table::nonbonded, {type});
    if (found.empty())
      throw InputError(fmt::format("the parameters have no NONBONDED line for the type {}", shown(type)));
    return found[0];
  }

  int32_t type_for(const std::string& name) {
    const auto known = std::ranges::find(type_names_, name);
    if (known != type_names_.end()) return static_cast<int32_t>(known - type_names_.begin());
    type_names_.push_back(name);
    builder_.note_own_pairs(parameters_.partners_of(name));
    const auto between = [&](const std::string& other) {
      if (const auto fix = parameters_.find(Table::nbfix, {name, other}); !fix.empty())
        return vdw_of(fix[0][0], fix[0][1]);
      return vdw_of(std::sqrt(std::abs(own_vdw(name)[1] * own_vdw(other)[1])),
                    own_vdw(name)[2] + own_vdw(other)[2]);
    };
    const int32_t type = builder_.add_type(name, between(name));
    for (int32_t other = 0; other < type; ++other)
      builder_.set_pair(type, other, between(type_names_[other]));
    return type;
  }

  void add_atom(std::vector<std::string> words) {
    // The segment may be blank, which leaves the charge one place earlier.
    if (words.size() > 5 && words[5].find('.') != std::string::npos) words.insert(words.begin() + 1, "");
    if (words.size() < 8)
      lines_.fail(
          "an atom needs a number, a segment, a residue's number and name, a name, a type, a charge and a "
          "mass");
    if (words.size() > 8 && parse_integer(words[8]) > 0)
      lines_.fail("fixed atoms are not supported in a psf file; a stage can hold a group");
    if (const std::string residue = words[1] + " " + words[2] + " " + words[3];
        std::exchange(residue_, residue) != residue)
      builder_.begin_residue({words[3], words[1], words[2]});
    const double charge = lines_.real(words[6], "the charge");
    const double mass = lines_.real(words[7], "the mass");
    at_line([&] { type_.push_back(type_for(parameters_.type_name(words[5]))); });
    is_massless_.push_back(mass == 0);
    builder_.add_atom(words[4], type_.back(), mass, charge);
  }

  void add_interaction(Table table, const Members& members) {
    if (table == Table::bond && (is_massless_[members[0]] || is_massless_[members[1]]))
      return builder_.add("bond", members, "none", {});
    const auto names = mapped(members, [&](int32_t atom) { return type_names_[type_[atom]]; });
    const std::span<const Values> terms = parameters_.find(table, names);
    constexpr std::array<const char*, 5> kinds = {"bond", "angle", "dihedral", "improper", "cmap"};
    const char* kind = kinds.at(static_cast<size_t>(table));
    if (terms.empty())
      throw InputError(fmt::format("the parameters have no {} for {}", kind, fmt::join(names, " ")));
    if (table == Table::bond) bond_ends_.insert(bond_ends_.end(), members.begin(), members.end());
    for (const Values& v : terms) {
      if (table == Table::bond || table == Table::angle) {
        builder_.add(kind, members, v.size() == 4 ? "charmm" : "harmonic", v);
      } else if (table == Table::cmap) {
        if (!std::equal(members.begin() + 1, members.begin() + 4, members.begin() + 4))
          throw InputError("a CMAP whose torsions do not share three atoms is not supported");
        builder_.add(kind, {members[0], members[1], members[2], members[3], members[7]}, "grid", v);
      } else if (v[1] == 0) {
        builder_.add("improper", members, "signed", {v[0], std::remainder(v[2], 360)});
      } else {
        builder_.add_wave(members, v[0], v[1], v[2]);
      }
    }
  }

  /// The excluded atoms are followed by the end of each atom's share of them.
  void read_exclusions(int64_t count) {
    const Members others = next_atoms(count);
    int64_t next = 0;
    for (int32_t atom = 0; atom < builder_.atoms(); ++atom) {
      for (const int64_t end = next_number(next, count); next < end; ++next)
        listed_.emplace(std::minmax(atom, others[next]));
    }
  }

  void read_lone_pairs(int64_t count, int64_t atom_count) {
    std::vector<Values> rows;
    while (std::ssize(rows) < count) {
      std::vector<std::string> words = next_words();
      if (words.size() != 6)
        lines_.fail("a lone pair needs a count of hosts, a pointer, a flag and three numbers");
      words.erase(words.begin() + 2);
      const Values& row = rows.emplace_back(
          mapped(words, [&](const std::string& word) { return lines_.real(word, "a value"); }));
      if ((row[0] != 2 || row[3] != 0) && (row[0] != 3 || row[2] == 0))
        lines_.fail(
            "only lone pairs that are relative, on a bisector, or collinear with no scale are supported");
      if (row[1] < 1 || row[0] + row[1] > static_cast<double>(atom_count))
        lines_.fail("the pointer is out of range");
    }
    const Members atoms = next_atoms(atom_count);
    for (const Values& row : rows) {
      const auto own = std::span(atoms).subspan(static_cast<size_t>(row[1]) - 1);
      lone_pairs_.emplace(own[1], own[0]);
      if (row[0] == 2) {
        builder_.add_site({own[0], own[1], own[2]}, SiteStyle::fixed_distance, {-1, 0, 0, row[2]});
        continue;
      }
      // A negative distance measures the angle from the bisector of the other two hosts.
      const double share = row[2] < 0 ? 0.5 : 0;
      const double theta = radians_of(row[3]);
      const double phi = radians_of(180 - row[4]);
      const Vec3d at =
          Vec3d{std::cos(theta), std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi)} *
          std::abs(row[2]);
      builder_.add_site({own[0], own[1], own[3], own[2]}, SiteStyle::local_frame,
                        {share, 1 - share, 0, -1, 1, 0, at.x, at.y, at.z});
    }
  }

  VdwParameters one_four_vdw(int32_t atom, int32_t other) const {
    const CharmmParameters::Names names = {type_names_[type_[atom]], type_names_[type_[other]]};
    if (const auto fix = parameters_.find(Table::nbfix, names); !fix.empty())
      return vdw_of(fix[0].end()[-2], fix[0].back());
    const Values& a = own_vdw(names[0]);
    const Values& b = own_vdw(names[1]);
    return vdw_of(std::sqrt(std::abs(a.end()[-2] * b.end()[-2])), a.back() + b.back());
  }

  Members with_lone_pairs(int32_t host) const {
    Members members = {host};
    for (auto [entry, end] = lone_pairs_.equal_range(host); entry != end; ++entry)
      members.push_back(entry->second);
    return members;
  }

  /// A lone pair is excluded from its host, and from all that is within two bonds of that.
  void add_exclusions_and_one_four_pairs() {
    const auto exclude_all = [&](int32_t host, int32_t other_host) {
      for (const int32_t atom : with_lone_pairs(host)) {
        for (const int32_t other : with_lone_pairs(other_host)) builder_.exclude(atom, other);
      }
    };
    for (const auto& [host, site] : lone_pairs_) exclude_all(host, host);
    for (const auto& [atom, other] : listed_) builder_.exclude(atom, other);
    BondGraph(type_.size(), bond_ends_)
        .for_each_pair_within(3, [&](int32_t atom, int32_t other, int64_t apart) {
          if (apart < 3) return exclude_all(atom, other);
          builder_.exclude(atom, other);
          if (!listed_.contains({atom, other}))
            builder_.add_one_four_pair({atom, other}, one_four_vdw(atom, other),
                                       parameters_.one_four_coulomb_factor());
        });
  }

  TextInput input_;
  LineReader lines_;
  CharmmParameters parameters_;
  TopologyBuilder builder_{Mixing::arithmetic};
  std::set<std::string> sections_;
  bool is_skipping_ = true;
  std::vector<std::string> pending_;  ///< The rest of the present line's words, last first.
  std::string residue_;
  std::vector<std::string> type_names_;
  std::vector<int32_t> type_, bond_ends_;
  std::vector<bool> is_massless_;
  std::set<std::pair<int32_t, int32_t>> listed_;
  std::multimap<int32_t, int32_t> lone_pairs_;  ///< By host.
};

}  // namespace

void add_psf_format(TopologyFormats& formats) {
  formats.push_back({.title = "CHARMM",
                     .extensions = std::vector<std::string>{".psf"},
                     .keys = std::vector<std::string>{"parameters"},
                     .read = [](const TopologyRequest& request) { return PsfReader(request).read(); },
                     .expand = nullptr});
}

}  // namespace mote
