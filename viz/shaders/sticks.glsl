// Each bond is a capsule, drawn as a rectangle on the screen whose pixels intersect their rays with it. One
// that crosses a periodic face is two capsules, each half as long.

#ifdef VERTEX
uniform float stick_radius;  // In view units.
out End { vec3 position; float radius; flat int color; flat int is_shown; } bond;

void main() {
  bond.position = vec3(x, y, z);
#ifdef STYLED
  bond.radius = own_stick_radius * length(view_x);
#else
  bond.radius = stick_radius;
#endif
  bond.color = particle_color();
  bond.is_shown = particle_is_shown() ? 1 : 0;
}
#endif

#ifdef GEOMETRY
layout(lines) in;
layout(triangle_strip, max_vertices = 8) out;
in End { vec3 position; float radius; flat int color; flat int is_shown; } bond[];

uniform vec3 edges[3], duals[3];  // Of the box. A dual counts edges, and is zero along an open axis.
uniform bool culls;
uniform sampler2D cover;

flat out vec4 start;  // With the radius.
flat out vec4 axis;   // A unit vector, and the length in radii.
flat out ivec2 colors;

float reach_on_screen(vec2 screen, float z, float radius) {
  return radius * sqrt(1. + convergence * convergence * dot(screen, screen)) / divisor_at(z + radius);
}

void emit_capsule(vec3 position, vec3 offset, ivec2 end_colors) {
  vec3 from = in_view(position - view_center);
  vec3 along = in_view(offset);
  vec3 to = from + along;
  // Thinner than this, a stick could fall between the pixels.
  float radius = max(min(bond[0].radius, bond[1].radius), 0.5 * divisor_at(min(from.z, to.z)) / pixels_per_unit());
  float front = max(from.z, to.z) + radius;
  if (divisor_at(front) <= nearest_divisor || length(along) == 0.) return;
  vec2 first = from.xy / divisor_at(from.z);
  vec2 last = to.xy / divisor_at(to.z);
  float reach = max(reach_on_screen(first, from.z, radius), reach_on_screen(last, to.z, radius));
  vec4 rectangle = vec4(max(pixel_of_screen(min(first, last) - reach), 0.),
                        min(pixel_of_screen(max(first, last) + reach), 2. * half_size - 0.25));
  if (any(greaterThanEqual(rectangle.xy, rectangle.zw))) return;
  if (culls && is_covered(cover, rectangle, depth_of(front), 7)) return;
  vec2 forward = distance(first, last) > 1e-3 * reach ? normalize(last - first) * reach : vec2(reach, 0.);
  for (int corner = 0; corner < 4; ++corner) {
    vec2 screen = (corner < 2 ? first - forward : last + forward) + vec2(-forward.y, forward.x) * (corner % 2 == 0 ? -1. : 1.);
    gl_Position = vec4(pixel_of_screen(screen) / half_size - 1., 2. * depth_of(front) - 1., 1.);
    start = vec4(from, radius);
    axis = vec4(normalize(along), length(along) / radius);
    colors = end_colors;
    EmitVertex();
  }
  EndPrimitive();
}

void main() {
  if (bond[0].is_shown == 0 || bond[1].is_shown == 0) return;
  vec3 offset = bond[1].position - bond[0].position;
  vec3 faces = round(vec3(dot(duals[0], offset), dot(duals[1], offset), dot(duals[2], offset)));
  if (faces == vec3(0.)) {
    emit_capsule(bond[0].position, offset, ivec2(bond[0].color, bond[1].color));
    return;
  }
  offset -= faces.x * edges[0] + faces.y * edges[1] + faces.z * edges[2];
  emit_capsule(bond[0].position, 0.5 * offset, ivec2(bond[0].color));
  emit_capsule(bond[1].position, -0.5 * offset, ivec2(bond[1].color));
}
#endif

#ifdef FRAGMENT
#ifdef GL_ARB_conservative_depth
layout(depth_greater) out float gl_FragDepth;
#endif
flat in vec4 start, axis;
flat in ivec2 colors;
out uint surface;

// Where the ray, going toward the eye, leaves the unit ball.
bool leaves_ball(vec3 origin, vec3 ray, out float height) {
  float a = max(dot(ray, ray), 1e-12);
  float closest = -dot(origin, ray) / a;
  vec3 miss = origin + closest * ray;
  height = closest + sqrt(max(1. - dot(miss, miss), 0.) / a);
  return dot(miss, miss) <= 1.;
}

void main() {
  vec2 screen = screen_of_pixel(gl_FragCoord.xy);
  // The ray, from where it passes the start's z, in radii.
  vec3 origin = vec3((screen * divisor_at(start.z) - start.xy) / start.w, 0.);
  vec3 ray = vec3(-convergence * screen, 1.);
  float height;
  // Seen along its axis, the cylinder is the unit ball.
  if (!leaves_ball(origin - dot(origin, axis.xyz) * axis.xyz, ray - dot(ray, axis.xyz) * axis.xyz, height)) discard;
  float unbounded = dot(origin + height * ray, axis.xyz);
  float along = clamp(unbounded, 0., axis.w);
  origin -= along * axis.xyz;
  if (along != unbounded && !leaves_ball(origin, ray, height)) discard;
  gl_FragDepth = depth_of(start.z + height * start.w);
  surface = pack_surface((origin + height * ray).xy, along < 0.5 * axis.w ? colors.x : colors.y);
}
#endif
