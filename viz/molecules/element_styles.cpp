#include "viz/molecules/element_styles.hpp"

#include "sim/model/atom_names.hpp"

namespace mote {

ElementStyle element_style(int64_t symbol) {
  // The hues are the customary CPK ones, softened so that shading shows on them.
  // clang-format off
  switch (symbol) {
    case packed_name("H"): return {{0xf0f0f0}, 1.10, 0.31};
    case packed_name("C"): return {{0x989ea6}, 1.70, 0.76};
    case packed_name("N"): return {{0x4a74f0}, 1.55, 0.71};
    case packed_name("O"): return {{0xee4038}, 1.52, 0.66};
    case packed_name("S"): return {{0xf2d43c}, 1.80, 1.05};
    case packed_name("P"): return {{0xf7902a}, 1.80, 1.07};
    case packed_name("F"): return {{0x9ce05c}, 1.47, 0.57};
    case packed_name("Cl"): return {{0x48cc58}, 1.75, 1.02};
    case packed_name("Br"): return {{0xa63a30}, 1.85, 1.20};
    case packed_name("I"): return {{0x9430a0}, 1.98, 1.39};
    case packed_name("B"): return {{0xf5b0b0}, 1.92, 0.84};
    case packed_name("Si"): return {{0xe8c49c}, 2.10, 1.11};
    case packed_name("Se"): return {{0xf5a820}, 1.90, 1.20};
    case packed_name("Li"): return {{0xcc88f5}, 1.82, 1.28};
    case packed_name("Na"): return {{0xab68ee}, 2.27, 1.66};
    case packed_name("K"): return {{0x8848d0}, 2.75, 2.03};
    case packed_name("Mg"): return {{0x90e830}, 1.73, 1.41};
    case packed_name("Ca"): return {{0x38b890}, 2.31, 1.76};
    case packed_name("Al"): return {{0xbfa6a6}, 1.84, 1.21};
    case packed_name("Fe"): return {{0xe06633}, 2.00, 1.32};
    case packed_name("Ni"): return {{0x58c868}, 1.63, 1.24};
    case packed_name("Cu"): return {{0xc88033}, 1.40, 1.32};
    case packed_name("Zn"): return {{0x7d80b0}, 1.39, 1.22};
    case packed_name("Ag"): return {{0xc8c8cc}, 1.72, 1.45};
    case packed_name("Au"): return {{0xf5cc30}, 1.66, 1.36};
    case packed_name("Ar"): return {{0x80d1e3}, 1.88, 1.06};
    default: return {{0xe890c4}, 1.80, 1.30};
  }
  // clang-format on
}

}  // namespace mote
