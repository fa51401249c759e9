// View space has the camera's centre at its origin, x to the right, y up and z toward the eye, and half the
// picture's shorter side as its unit. A point appears at xy / (1 - convergence z), so one formula serves
// perspective and orthographic views. viz/scene/camera.hpp does the same on the host.
#extension GL_ARB_conservative_depth : enable

uniform vec3 view_x, view_y, view_z, view_center;
uniform float convergence;
uniform vec2 half_size;  // Of the target, in pixels.
uniform sampler2D palette;  // The colour map, then the outline, then the types.

const int map_colors = 256;
const int outline_color = map_colors;
const float nearest_divisor = 0.02;

float pixels_per_unit() { return min(half_size.x, half_size.y); }
float divisor_at(float z) { return 1. - convergence * z; }
vec2 screen_of_pixel(vec2 pixel) { return (pixel - half_size) / pixels_per_unit(); }
vec2 pixel_of_screen(vec2 screen) { return screen * pixels_per_unit() + half_size; }

// Every z has a depth, so there is no far plane to lose an escaper behind.
float depth_of(float z) { return 0.5 - 0.5 * z / (abs(z) + 4.); }
float z_of(float depth) {
  float share = 1. - 2. * depth;
  return 4. * share / max(1. - abs(share), 1e-7);
}

vec3 point_at(vec2 pixel, float depth) {
  float z = z_of(depth);
  return vec3(screen_of_pixel(pixel) * divisor_at(z), z);
}

// What a pixel of the spheres holds: 10 bits for each of the normal's x and y, and 12 for its colour.
uint pack_surface(vec2 normal, int color) {
  uvec2 bits = uvec2(clamp(normal, -1., 1.) * 511. + 511.5);
  return bits.x | bits.y << 10 | uint(color) << 20;
}
vec3 normal_of(uint surface) {
  vec2 xy = vec2(surface & 1023u, surface >> 10 & 1023u) / 511. - 1.;
  return vec3(xy, sqrt(max(1. - dot(xy, xy), 0.)));
}
int color_of(uint surface) { return int(surface >> 20); }

vec3 palette_color(int index) { return texelFetch(palette, ivec2(index, 0), 0).rgb; }
vec3 to_srgb(vec3 light) {
  light = clamp(light, 0., 1.);
  return mix(12.92 * light, 1.055 * pow(light, vec3(1. / 2.4)) - 0.055, step(0.0031308, light));
}

uniform vec2 map_range;
uniform bool map_is_logarithmic;
uniform float map_offset;
float place_in_map(float value) {
  if (map_is_logarithmic) value = log(max(value + map_offset, 1e-37));
  return clamp((value - map_range.x) / (map_range.y - map_range.x), 0., 1.);
}

uniform vec3 slice_normal;
uniform vec2 slice_bounds;

const vec3 key_light = vec3(-0.47, 0.60, 0.647);

#if defined(PARTICLES) && !defined(FRAGMENT)
uniform float block_pixels;

// `blocks` has the farthest depth in each block of pixels. A rectangle wider than `widest` of them is not tested.
bool is_covered(sampler2D blocks, vec4 rectangle, float depth, int widest) {
  ivec4 span = ivec4(rectangle / block_pixels);
  if (span.z - span.x > widest || span.w - span.y > widest) return false;
  for (int row = span.y; row <= span.w; ++row) {
    for (int column = span.x; column <= span.z; ++column) {
      if (texelFetch(blocks, ivec2(column, row), 0).x >= depth) return false;
    }
  }
  return true;
}

vec3 in_view(vec3 offset) { return vec3(dot(view_x, offset), dot(view_y, offset), dot(view_z, offset)); }
#endif

#if defined(VERTEX) && defined(PARTICLES) && !defined(RIBBONS)
layout(location = 0) in float x;
layout(location = 1) in float y;
layout(location = 2) in float z;

vec3 particle_center() { return in_view(vec3(x, y, z) - view_center); }
bool particle_is_in_slice() {
  float height = dot(slice_normal, vec3(x, y, z));
  return height >= slice_bounds.x && height <= slice_bounds.y;
}

#ifdef STYLED
// The host has chosen each atom's sizes and colour, and left out the hidden ones.
layout(location = 3) in float own_sphere_radius;
layout(location = 4) in float own_stick_radius;
layout(location = 5) in float own_color;

bool particle_is_shown() { return particle_is_in_slice(); }
int particle_color() { return int(own_color); }
#else
layout(location = 3) in float type;
layout(location = 4) in float mass;
layout(location = 5) in float value;

uniform sampler2D styles;  // For each type: radius in view units, light per mass, and whether it is drawn.
uniform bool by_type;
uniform int hidden_values;  // A bit for each small whole number.
uniform float per_mean_mass;

int particle_type() { return clamp(int(type), 0, textureSize(styles, 0).x - 1); }
vec3 particle_style() { return texelFetch(styles, ivec2(particle_type(), 0), 0).xyz; }
bool particle_is_shown() {
  if ((hidden_values >> clamp(int(value), 0, 30) & 1) != 0) return false;
  return particle_style().z > 0. && particle_is_in_slice();
}
int particle_color() {
  return by_type ? outline_color + 1 + particle_type() : int(place_in_map(value) * float(map_colors - 1) + 0.5);
}
#endif
#endif
