#include <fmt/format.h>

#include "kernels/manybody/eam_passes.hpp"
#include "sim/base/elements.hpp"
#include "sim/forces/manybody/eam_tables.hpp"
#include "sim/forces/manybody/screened_nuclei.hpp"
#include "sim/forces/term/kind_bases.hpp"
#include "sim/forces/term/tile_sweeps.hpp"
#include "sim/parameters/cubic_fit.hpp"
#include "sim/parameters/element_map.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {
namespace {

struct EamConfig {
  std::optional<PotentialFile<EamFile>> file;
  Named<PotentialFile<EamFile>> files;
  Named<std::string> elements;
  std::optional<UnitSystem> units;
  bool extrapolate = false;
};

void declare(Section& s, EamConfig& c) {
  s.key("file", c.file, "A funcfl, setfl or Finnis-Sinclair file.");
  s.key("files", c.files, "A funcfl file for each type.");
  declare_elements(s, c.elements);
  declare_potential_units(s, c.units);
  s.key("extrapolate", c.extrapolate, extrapolate_help);
  s.exactly_one_of({"file", "files"});
}

/// Puts funcfl files on one grid, which is the coarsest of theirs, as LAMMPS does. Unlike LAMMPS, it keeps
/// each table's last point.
EamFile joined_funcfl(const Named<const EamFile*>& parts) {
  constexpr double hartree_bohr = 27.2 * 0.529;  // As rounded when the files were fitted.
  EamFile all{parts.front().second->units};
  double last_distance = 0;
  double last_density = 0;
  for (const auto& [name, part] : parts) {
    if (part->charge.empty())
      throw InputError("this takes funcfl files; give one with several elements as 'file'");
    if (part->units.stated != all.units.stated) throw InputError("the files are in different units");
    all.elements.push_back(name);
    all.masses.push_back(part->masses.front());
    all.distance_step = std::max(all.distance_step, part->distance_step);
    all.density_step = std::max(all.density_step, part->density_step);
    all.cutoff = std::max(all.cutoff, part->cutoff);
    last_distance =
        std::max(last_distance, part->distance_step * static_cast<double>(part->charge.size() - 1));
    last_density =
        std::max(last_density, part->density_step * static_cast<double>(part->embedding[0].size() - 1));
  }
  const auto along_r = [&](const EamFile* part, const std::vector<double>& values) {
    return resampled(values, part->distance_step, all.distance_step,
                     std::llround(last_distance / all.distance_step) + 1);
  };
  for (const auto& [name, at] : parts) {
    all.embedding.push_back(resampled(at->embedding[0], at->density_step, all.density_step,
                                      std::llround(last_density / all.density_step) + 1));
    for (const auto& [other, from] : parts) {
      all.density.push_back(along_r(from, from->density[0]));
      std::vector<double>& pair = all.r_times_pair.emplace_back(along_r(at, at->charge));
      const std::vector<double> charge = along_r(from, from->charge);
      for (size_t k = 0; k < pair.size(); ++k) pair[k] = hartree_bohr * (pair[k] * charge[k]);
    }
  }
  return all;
}

/// A funcfl file serves every type, but not unasked one that is named like another element.
void check_funcfl_element(const EamFile& file, const EamConfig& config, const System& system) {
  const std::optional<Element> own = element_named(file.elements.front());
  if (!own || std::abs(own->mass - file.masses.front()) > 0.01 * own->mass) return;
  std::vector<int64_t> counts = system.type_counts();
  for (const auto& [type, element] : config.elements) counts[find_type(system, type)] = 0;
  for (size_t type = 0; type < counts.size(); ++type) {
    const std::string& name = system.type_names[type];
    if (counts[type] == 0 || name == own->symbol || !element_named(name)) continue;
    throw InputError(
        fmt::format("the file is for {1}; say which element type {0} is, as in elements: {{{0}: {1}}}, or "
                    "none to leave it out",
                    name, own->symbol));
  }
}

struct EamModel {
  EamFile file;
  ElementMap map;
  double energy_unit;

  EamModel(const EamConfig& config, const System& system) {
    file = with_key(config.file ? "forces.eam.file" : "forces.eam.files", [&] {
      if (config.file && config.file->contents().charge.empty()) return config.file->contents();
      Named<const EamFile*> parts;
      if (config.file) parts.emplace_back("", &config.file->contents());
      for (const auto& [type, own] : config.files) {
        parts.emplace_back(system.type_names[find_type(system, type)], &own.contents());
      }
      return joined_funcfl(parts);
    });
    energy_unit = with_key("forces.eam.units", [&] { return file.units.energy_unit(config.units); });
    map = with_key("forces.eam.elements", [&] {
      if (config.file && !config.file->contents().charge.empty())
        check_funcfl_element(config.file->contents(), config, system);
      return map_elements(config.elements, file.elements, system);
    });
    // An element's number displaces bits of a float.
    constexpr int32_t max_elements = 32;
    if (map.count() > max_elements)
      throw KeyError("forces.eam", fmt::format("a run may use {} elements", max_elements));
  }
};

template <class Real>
class EamTerm final : public ShortRangeTerm<Real> {
 public:
  EamTerm(const TermContext& context, const EamModel& model, bool extrapolates)
      : ShortRangeTerm<Real>(context, "many_body"),
        tables_(context, model.file, model.map, model.energy_unit, extrapolates, "eam"),
        element_of_type_(context.device, model.map.of_type),
        published_(context.particles),
        energies_(context.particles) {}

  bool can_open_step() const override { return true; }

  void queue(const ForceRequest& request) override {
    ForcePass<Real> forces = force_pass_for(request, this->output_for(request));
    forces.is_mixture = tables_.tables().elements > 1;
    request.lists->sweep_with(packed_positions_as_fields<Real>(request), [&](TileKinds kinds) {
      forces.tables.swept = kinds;
      this->device().sweep(request.abort_flag,
                           EamDensityPass<Real>{forces.tables, forces.packed_positions, forces.is_mixture,
                                                tables_.tables(), element_of_type_.data(), published_.data(),
                                                energies_.data(), tables_.range()});
    });
    forces.packed_positions = published_.span();
    request.lists->sweep_with(FieldList().add(published_.data()), [&](TileKinds kinds) {
      forces.tables.swept = kinds;
      this->device().sweep(request.abort_flag,
                           EamForcePass<Real>{forces, tables_.tables(), energies_.data()});
    });
  }

  void queue_heat_shares(const ForceRequest& request, const HeatShares& shares) const override {
    TileTables tiles = request.lists->tables();
    tiles.swept = inner_tiles | border_tiles;
    this->device().sweep(request.abort_flag, EamHeatPass<Real>{tiles, published_.span(), tables_.tables(),
                                                               energies_.data(), shares.gathered});
  }

  std::optional<RangeExcess> range_excess(int32_t replica) const override {
    return tables_.range_excess(replica);
  }
  std::string warning() const override { return tables_.warning(); }

 private:
  EamTableSpace<Real> tables_;
  Buffer<int32_t> element_of_type_;
  PerParticle<PackedPosition<Real>> published_;
  PerParticle<Real> energies_;
};

class EamTermKind final : public ManyBodyKind<EamConfig> {
 public:
  EamTermKind()
      : ManyBodyKind("eam", "The embedded-atom method.", ListUse::many_body, EvaluationOrder::embedding) {}

  double bytes_per_particle(const MemoryQuery& query) const override { return query.position_bytes; }

  std::vector<std::filesystem::path*> files(ForcesConfig& forces) const override {
    std::vector<std::filesystem::path*> paths;
    if (edit(forces)->file) paths.push_back(&edit(forces)->file->path);
    for (auto& [element, file] : edit(forces)->files) paths.push_back(&file.path);
    return paths;
  }

  void adopt_confirmations(ForcesConfig& forces, const ForcesConfig& later,
                           UnitSystem /*units*/) const override {
    edit(forces)->extrapolate = config(later)->extrapolate;
    adopt_units(edit(forces)->units, config(later)->units, UnitSystem::metal);
  }

  TermSummary describe(const ForcesConfig& forces, const System& system,
                       const Units& /*units*/) const override {
    const EamModel model(*config(forces), system);
    const std::string names = model.map.names_in(model.file.elements);
    return {fmt::format("EAM{}{}, cutoff {:g}", names.empty() ? "" : " for ", names, model.file.cutoff)};
  }

  TermReach reach(const ForcesConfig& forces, const System& system) const override {
    return {EamModel(*config(forces), system).file.cutoff, "forces.eam"};
  }

  std::vector<std::optional<Element>> elements(const ForcesConfig& forces,
                                               const System& system) const override {
    const EamConfig& eam = *config(forces);
    const EamModel model(eam, system);
    std::vector<Element> elements;
    for (size_t place = 0; place < model.file.elements.size(); ++place) {
      const std::string& name = (eam.file ? eam.file->contents() : eam.files[place].second.contents())
                                    .elements[eam.file ? place : 0];
      elements.push_back({name, model.file.masses[place]});
    }
    return model.map.spread(elements);
  }

  /// A file does not say that its tables have ZBL's core, but their values show it.
  std::set<std::pair<size_t, size_t>> pairs_with_zbl(const ForcesConfig& forces,
                                                     const System& system) const override {
    const EamModel model(*config(forces), system);
    const EamFile& file = model.file;
    return model.map.pairs_of_types([&](size_t one, size_t other) {
      const size_t first = model.map.used[one];
      const size_t second = model.map.used[other];
      if (!element_named(file.elements[first]) || !element_named(file.elements[second])) return false;
      const ScreenedNuclei<double> nuclei =
          ZblConstants{}.between(atomic_number(file.elements[first]), atomic_number(file.elements[second]));
      const std::vector<double>& table = file.r_times_pair[first * file.elements.size() + second];
      return std::ranges::all_of(std::array{0.6, 0.9}, [&](double distance) {
        const size_t point = std::min(static_cast<size_t>(distance / file.distance_step), table.size() - 1);
        const double r = static_cast<double>(point) * file.distance_step;
        const auto [energy, slope] = nuclei(r);
        return std::abs(table[point] / (r * energy) - 1) < 0.1;
      });
    });
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    const EamConfig& eam = *config(forces);
    return make_in_precision<EamTerm>(context, EamModel(eam, replicas.front()), eam.extrapolate);
  }
};

}  // namespace

void add_eam_term(TermKinds& kinds) { kinds.push_back(std::make_unique<EamTermKind>()); }

}  // namespace mote
