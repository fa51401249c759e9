// What the terms that sweep the tile lists share.
#pragma once

#include <fmt/format.h>

#include "kernels/integrate/verlet.hpp"
#include "kernels/pair/near_lists.hpp"
#include "sim/forces/term/term_bases.hpp"
#include "sim/neighbors/neighbor_lists.hpp"

namespace mote {

template <class Real>
ForcePass<Real> force_pass_for(const ForceRequest& request, const ForceOutput<Real>& output) {
  ForcePass<Real> pass{
      .tables = request.lists->tables(),
      .packed_positions = request.lists->order().packed_positions<Real>(request.position_buffer),
      .output = output,
      .opens_next_step = request.next_step != nullptr};
  if (pass.opens_next_step) pass.next_step = std::get<OpenStep<Real>>(*request.next_step);
  return pass;
}

template <class Real>
FieldList packed_positions_as_fields(const ForceRequest& request) {
  return FieldList().add(request.lists->order().packed_positions<Real>(request.position_buffer).data());
}

template <class Real>
class NearListSpace {
 public:
  /// The lists give each neighbour's element, if there are several.
  explicit NearListSpace(const TermContext& context, const std::vector<int32_t>& element_of_type = {},
                         int32_t elements = 1)
      : particles_(context.particles),
        element_of_type_(context.device, element_of_type),
        elements_(elements),
        labelled_(particles_),
        counts_(particles_),
        entries_(context.device) {}

  size_t capacity() const { return entries_.size(); }
  /// Returns the lists of the last evaluation.
  NearLists<Real> lists() const {
    return {entries_.data(),
            counts_.data(),
            slots_,
            particles_.view().type.data(),
            element_of_type_.data(),
            elements_,
            static_cast<int32_t>(std::bit_width(static_cast<uint32_t>(elements_ - 1)))};
  }

  /// `field_list` is the packed positions, and whatever else the term reads of a neighbour.
  NearLists<Real> queue(const ForceRequest& request, double cutoff, const FieldList& field_list) {
    TileTables tables = request.lists->tables();
    slots_ = tables.capacity.chunks_per_particle * chunk_entries;
    const size_t entries = room_for_rows(tables.tiled, slots_);
    if (particles_.ranks() == nullptr) entries_.reserve(entries);
    entries_.make_room(entries);
    const NearLists<Real> near = lists();
    if (const int64_t most = int64_t{1} << (32 - near.element_bits); particles_.held() > most)
      throw RunError(fmt::format("with {} elements, a rank can hold {} particles", elements_, most));
    request.lists->sweep_with(field_list, [&](TileKinds kinds) {
      tables.swept = (kinds & border_tiles) != 0 ? kinds | ghost_tiles : kinds;
      particles_.device().for_each(
          request.abort_flag, particles_.held(),
          LabelPositions<Real>{request.lists->order().packed_positions<Real>(request.position_buffer), near,
                               labelled_.data()});
      particles_.device().sweep(request.abort_flag, NearPass<Real>{tables, labelled_.span(),
                                                                   static_cast<Real>(square(cutoff)), near});
    });
    return near;
  }

 private:
  const Particles& particles_;
  Buffer<int32_t> element_of_type_;
  int32_t elements_;
  PerParticle<PackedPosition<Real>> labelled_;
  PerParticle<int32_t> counts_;
  Buffer<NearEntry<Real>> entries_;
  int32_t slots_ = 0;
};

}  // namespace mote
