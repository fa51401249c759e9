// The keys of `view`.
#include "io/deck/sections/sections.hpp"
#include "sim/keys/codecs.hpp"

namespace mote {

static Choices choices(Look /*tag*/) { return {"spheres", "glow"}; }
static Choices choices(ColorMap /*tag*/) { return {"viridis", "plasma", "inferno", "magma", "stars"}; }
static Choices choices(Representation /*tag*/) {
  return {"spheres", "sticks", "ball_and_stick", "ribbon", "hidden"};
}
static Choices choices(LocalStructure /*tag*/) {
  return {local_structure_names.begin(), local_structure_names.end()};
}

static void declare(Section& s, TypeStyleConfig& c) {
  s.key("color", c.color, "This type's colour.").otherwise("the next of the palette");
  declare_length(s, "radius", c.radius, "Of its spheres.")
      .otherwise("sigma / 2, or from the spacing; less among bonds");
  s.key("brightness", c.brightness, "Its light for each unit of mass, in the glow.")
      .at_least(0)
      .at_most(1e12);
  s.key("visible", c.visible, "Whether it is drawn.");
}

static void declare(Section& s, BondStyleConfig& c) {
  s.key("visible", c.visible, "Whether they are drawn. If so, spheres with no radius of their own shrink.");
  declare_length(s, "radius", c.radius, "Of the sticks.").otherwise("from the bonds' length");
}

static void declare(Section& s, SelectionStyleConfig& c) {
  s.key("select", c.select, "The atoms, in the words of a group's `select`, as they are in the first frame.");
  s.key("draw", c.draw, "A ribbon takes the place of its atoms. Sticks and balls are added to a ribbon.")
      .otherwise("unchanged");
  s.key("color", c.color, "A colour, or type, element, resname, chain, sequence or secondary_structure.")
      .otherwise("unchanged");
  declare_length(s, "radius", c.radius, "Of the spheres, the balls, the sticks or a ribbon's coil.")
      .otherwise("from the element, or the bonds' length");
}

static void declare(Section& s, CameraConfig& c) {
  s.key("center", c.center, "The point looked at.").in(dim::length).otherwise("the middle of the system");
  declare_length(s, "span", c.span, "The length that fills the picture's shorter side, at the centre.")
      .otherwise("enough for the system");
  s.key("azimuth", c.azimuth, "Where the eye is: degrees from +x toward +y.");
  s.key("elevation", c.elevation, "Degrees above the xy plane; z is up.").at_least(-90).at_most(90);
  s.key("field_of_view", c.field_of_view, "Degrees across the shorter side; 0 is orthographic.")
      .at_least(0)
      .at_most(100);
  s.key("spin", c.spin, "Degrees added to the azimuth for each frame of a movie.")
      .at_least(-360)
      .at_most(360);
  s.key("follow", c.follow, "Moves with the median of the positions, as for a cluster in orbit.")
      .otherwise("false");
}

static void declare(Section& s, SliceConfig& c) {
  s.key("normal", c.normal, "Particles on this side of the plane are hidden.");
  s.key("point", c.point, "A point of the plane.").in(dim::length).otherwise("the middle of the system");
  declare_length(s, "thickness", c.thickness, "Shows only a slab this thick, centred on the plane.")
      .otherwise("a half space");
}

void declare(Section& s, ViewConfig& c) {
  s.key("look", c.look, "Shaded spheres, or light that adds up.")
      .otherwise("glow for gravity with 100 bodies or more");
  s.key("color", c.color,
        "type, element, resname, chain, sequence, secondary_structure, a field such as speed, or in the glow "
        "surface_density.")
      .otherwise("element in a molecular view of atoms, else type");
  s.key("map", c.map,
        "The colour map. All are perceptually uniform but stars, which runs from cool orange to hot blue.")
      .otherwise("inferno for surface density, plasma for other glows, else viridis");
  s.key("range", c.range, "The values at the two ends of the map.").otherwise("follows the values");
  s.key("log", c.logarithmic, "Whether the map is logarithmic.")
      .otherwise("for a range of more than two decades");
  s.key("types", c.types, "How to draw each type, by number or name.");
  s.key("molecular", c.molecular, "Starts from ribbons, sticks and element colours, about a centred solute.")
      .otherwise("if named residues show a solute");
  s.key("styles", c.styles, "How to draw selections of atoms. Later ones override earlier ones.");
  s.key("water", c.water, "Draws the water that no style has drawn or hidden.")
      .otherwise("unless a molecular view has a solute");
  s.key("center", c.center, "A selection that is kept whole and in the middle of the periodic box.")
      .otherwise("in a molecular view the proteins and nucleic acids, or else the solute");
  s.key("hide_structures", c.hide_structures, "While the colour is cna, atoms of these are not drawn.");
  s.key("sphere_scale", c.sphere_scale, "Multiplies every radius.").positive().at_most(1e6);
  s.key("bonds", c.bonds, "Sticks between bonded spheres, in the colours of their two ends.");
  s.key("orbits", c.orbits, "Draws the present orbits of the heaviest bodies.")
      .otherwise("if one body has most of the mass");
  s.key("trails", c.trails, "Draws their trails, through their places in this many earlier pictures.")
      .at_least(0)
      .at_most(100000)
      .otherwise("0");
  s.key("paths_of", c.paths_of, "How many of the heaviest bodies get orbits and trails.")
      .at_least(1)
      .at_most(2000)
      .otherwise("up to 24, which in a larger system have over ten times the median mass");
  s.key("exposure", c.exposure, "Each unit doubles the glow's light.").at_least(-40).at_most(40);
  s.key("smoothing", c.smoothing, "0 shows the glow's every body, and 1 a smooth density.")
      .at_least(0)
      .at_most(1)
      .otherwise("more for more bodies");
  s.key("background", c.background, "The colour behind the spheres.").otherwise("dark slate");
  s.key("box", c.box, "Draws the box's outline.").otherwise("unless the camera frames a solute");
  s.key("legend", c.legend, "Draws the legend, the time and a scale bar.");
  s.key("antialias", c.antialias, "Draws spheres with four samples a pixel.")
      .otherwise("on, except in a window with no GPU");
  s.key("camera", c.camera, "From where.");
  s.key("slice", c.slice, "Cuts the system open.").otherwise("none");
}

}  // namespace mote
