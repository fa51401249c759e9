#include "sim/domain/molecule_templates.hpp"

#include <bit>
#include <map>
#include <set>

namespace mote {
namespace {

/// All that a device's tables say of one molecule. Tags count from its first.
using Signature = std::vector<int64_t>;

std::vector<std::string> driven_groups(const Config& config) {
  std::vector<std::string> names;
  for (const StageConfig& stage : config.run) std::ranges::copy(stage.groups(), std::back_inserter(names));
  return names;
}

/// Calls visit(value) for each of a shape's numbers but its tags.
template <class Visit>
void for_each_measure(Water& water, const Visit& visit) {
  visit(water.oh);
  visit(water.hh);
}
template <class Visit>
void for_each_measure(ShakeCluster& shake_cluster, const Visit& visit) {
  double arms = shake_cluster.arms;
  visit(arms);
  shake_cluster.arms = static_cast<int32_t>(arms);
  for (double& length : shake_cluster.lengths) visit(length);
}

template <class Visit>
void for_each_measure(FixedDistance& link, const Visit& visit) {
  visit(link.length);
}

/// Visits an id range's molecules in order. Its interactions, clusters and groups are sorted by first tag.
class MoleculeSigner {
 public:
  MoleculeSigner(const System& system, const System& blank, bool with_types)
      : system_(system), with_types_(with_types), last_partner_(system.size()) {
    for (const BondedList* interactions : system.topology.kinds()) {
      for (size_t interaction = 0; interaction < interactions->size(); ++interaction) {
        const auto [low, high] = std::ranges::minmax((*interactions)[interaction]);
        last_partner_[low] = std::max(last_partner_[low], high);
      }
    }
    for (const auto& group : blank.groups)
      groups_.emplace_back(
          std::ranges::find(system.groups, group.first, [](const auto& own) { return own.first; })->second);
  }

  /// Returns the next molecule's signature, which begins with its size.
  const Signature& next() {
    begin_ = end_;
    for (int32_t tag = end_++; tag < end_; ++tag) end_ = std::max(end_, last_partner_[tag] + 1);
    words_.assign(1, end_ - begin_);
    for (int32_t tag = begin_; tag < end_; ++tag) sign_atom(tag);
    for (size_t kind = 0; kind < next_interactions_.size(); ++kind) sign_interactions(kind);
    sign_shapes(waters_);
    sign_shapes(shake_clusters_);
    sign_shapes(coupled_);
    return words_;
  }

 private:
  void sign_atom(int32_t tag) {
    words_.push_back(with_types_ ? system_.type[tag] : 0);
    words_.push_back(std::bit_cast<int64_t>(system_.charge.empty() ? 0.0 : system_.charge[tag]));
    for (std::span<const int32_t>& members : groups_) {
      words_.push_back(!members.empty() && members.front() == tag ? 1 : 0);
      members = members.subspan(words_.back());
    }
  }

  void sign_interactions(size_t kind) {
    static const std::vector<bool> none;
    const BondedList& interactions = *kinds_[kind];
    const std::vector<bool>& is_held = kind == 0   ? system_.constraints.holds_bond
                                       : kind == 1 ? system_.constraints.holds_angle
                                                   : none;
    for (size_t& interaction = next_interactions_.at(kind);
         interaction < interactions.size() && interactions[interaction][0] < end_; ++interaction) {
      words_.insert(words_.end(),
                    {1, interactions.type[interaction], !is_held.empty() && is_held[interaction] ? 1 : 0});
      for (const int32_t tag : interactions[interaction]) words_.push_back(tag - begin_);
    }
    words_.push_back(0);
  }

  template <class Shape>
  void sign_shapes(std::span<const Shape>& shapes) {
    for (; !shapes.empty() && shapes.front().tags[0] < end_; shapes = shapes.subspan(1)) {
      Shape shape = shapes.front();
      words_.push_back(1);
      for_each_measure(shape, [&](double value) { words_.push_back(std::bit_cast<int64_t>(value)); });
      for (const int32_t tag : tags_of(shape)) words_.push_back(tag - begin_);
    }
    words_.push_back(0);
  }

  const System& system_;
  bool with_types_;
  std::vector<int32_t> last_partner_;
  std::vector<std::span<const int32_t>> groups_;
  std::span<const Water> waters_{system_.constraints.waters};
  std::span<const ShakeCluster> shake_clusters_{system_.constraints.shake_clusters};
  std::span<const FixedDistance> coupled_{system_.constraints.links};
  std::vector<const BondedList*> kinds_ = system_.topology.kinds();
  std::vector<size_t> next_interactions_ = std::vector<size_t>(kinds_.size());
  int32_t begin_ = 0, end_ = 0;
  Signature words_;
};

void append_molecule(std::span<const int64_t> signature, System& templates) {
  const int32_t first = templates.size();
  auto word = signature.begin();
  const auto next_integer = [&] { return static_cast<int32_t>(*word++); };
  for (const int32_t end = first + next_integer(); templates.size() < end;) {
    templates.type.push_back(next_integer());
    templates.charge.push_back(std::bit_cast<double>(*word++));
    for (auto& group : templates.groups) {
      if (next_integer() != 0) group.second.push_back(templates.size());
    }
    templates.id.push_back(templates.size() + 1);
  }
  Constraints& constraints = templates.constraints;
  for (BondedList* interactions : templates.topology.kinds()) {
    while (next_integer() != 0) {
      interactions->type.push_back(next_integer());
      const bool is_held = next_integer() != 0;
      if (interactions == &templates.topology.bonds) constraints.holds_bond.push_back(is_held);
      if (interactions == &templates.topology.angles) constraints.holds_angle.push_back(is_held);
      for (int32_t member = 0; member < interactions->arity; ++member)
        interactions->members.push_back(first + next_integer());
    }
  }
  const auto append_shapes = [&](auto& shapes) {
    while (next_integer() != 0) {
      auto& shape = shapes.emplace_back();
      for_each_measure(shape, [&](double& value) { value = std::bit_cast<double>(*word++); });
      for (int atom = 0; atom < shape.atoms(); ++atom) shape.tags.at(atom) = first + next_integer();
    }
  };
  append_shapes(constraints.waters);
  append_shapes(constraints.shake_clusters);
  append_shapes(constraints.links);
}

bool has_mesh_by_type(const Config& config) {
  const auto has_mesh = [](const ForcesConfig& forces) {
    return forces.pair(PairStyle::lj) && forces.pair(PairStyle::lj)->method == VdwMethod::pme;
  };
  return has_mesh(config.forces) || std::ranges::any_of(config.run, [&](const StageConfig& stage) {
           return has_mesh(config.forces_of(stage));
         });
}

System blank_templates(const Config& config, const System& system) {
  System blank{.type_names = system.type_names};
  const std::vector<std::string> driven = driven_groups(config);
  for (const auto& group : system.groups) {
    if (std::ranges::count(driven, group.first) > 0) blank.groups.emplace_back(group.first, 0);
  }
  blank.topology = system.topology.without_interactions();
  return blank;
}

}  // namespace

void make_molecule_templates(const Config& config, System& system) {
  const IdRange& id_range = system.id_range;
  if (id_range.is_whole()) return;
  System templates = blank_templates(config, system);
  std::map<Signature, int32_t> first_entries;
  std::vector<const int32_t*> molecules;
  std::vector<int32_t> sizes;
  // Where no table by tag can depend on the types, they are left out, so that random copolymers can be alike.
  const auto has_many_body = [&](const StageConfig& stage) {
    return config.forces_of(stage).has_many_body();
  };
  const bool with_types = id_range.allreduce_or(!system.charge.empty()) ||
                          system.topology.dihedrals.total() > 0 || !system.topology.others.empty() ||
                          has_mesh_by_type(config) || config.forces.has_many_body() ||
                          std::ranges::any_of(config.run, has_many_body);
  MoleculeSigner signer(system, templates, with_types);
  for (int32_t tag = 0; tag < system.size(); tag += sizes.back()) {
    const Signature& signature = signer.next();
    molecules.push_back(&first_entries[signature]);
    sizes.push_back(static_cast<int32_t>(signature.front()));
  }

  std::vector<int64_t> distinct;
  for (const auto& [signature, unset] : first_entries) {
    distinct.push_back(std::ssize(signature));
    distinct.insert(distinct.end(), signature.begin(), signature.end());
  }
  distinct = id_range.allgatherv(std::move(distinct));
  std::set<Signature> known;
  for (auto word = distinct.begin(); word != distinct.end(); word += *word + 1) {
    const auto [signature, is_new] = known.emplace(word + 1, word + 1 + *word);
    if (!is_new) continue;
    first_entries[*signature] = templates.size();
    append_molecule(*signature, templates);
  }
  if (!id_range.allreduce_or(!system.charge.empty())) templates.charge.clear();

  for (size_t molecule = 0; molecule < molecules.size(); ++molecule) {
    for (int32_t atom = 0; atom < sizes[molecule]; ++atom)
      system.entry.push_back(*molecules[molecule] + atom);
  }
  system.distinct_molecules = std::make_shared<const System>(std::move(templates));
}

}  // namespace mote
