target_sources(mote_sim PRIVATE
  assemble.cpp
  lattice.cpp
  modifiers.cpp
  plummer.cpp
  type_table.cpp)
