// Each sphere is a rectangle on the screen, whose pixels intersect their rays with it.

#ifdef VERTEX
uniform bool sized_by_mass;
uniform int sweep;  // 0 draws all; 1 what the last picture left open; 2 what sweep 1 wrongly left out.
uniform sampler2D earlier_cover, cover;  // The farthest depth in each block of pixels.

out Bounds { vec4 ball; vec4 rectangle; flat int color; } sphere;

void main() {
  vec3 center = particle_center();
  float divisor = divisor_at(center.z);
#ifdef STYLED
  float radius = own_sphere_radius * length(view_x);
  bool is_shown = own_sphere_radius > 0. && particle_is_shown();
#else
  float radius = particle_style().x;
  bool is_shown = particle_is_shown();
  if (sized_by_mass) radius *= clamp(pow(mass * per_mean_mass + 1e-9, 1. / 3.), 0.4, 2.5);
#endif
  // Smaller than this, a sphere could fall between the pixels.
  radius = max(radius, 0.72 * divisor / pixels_per_unit());
  float nearest = divisor - convergence * radius;
  vec2 screen = center.xy / divisor;
  vec2 reach = radius * sqrt(1. + convergence * convergence * screen * screen) / nearest;
  vec4 rectangle = vec4(max(pixel_of_screen(screen - reach), 0.), min(pixel_of_screen(screen + reach), 2. * half_size - 0.25));
  bool drawn = nearest > nearest_divisor && all(lessThan(rectangle.xy, rectangle.zw)) && is_shown;
  float depth = depth_of(center.z + radius);
  if (drawn && sweep == 1) drawn = !is_covered(earlier_cover, rectangle, depth, 3);
  if (drawn && sweep == 2) drawn = is_covered(earlier_cover, rectangle, depth, 3) && !is_covered(cover, rectangle, depth, 3);
  sphere.ball = vec4(center, drawn ? radius : 0.);
  sphere.rectangle = rectangle;
  sphere.color = particle_color();
}
#endif

#ifdef GEOMETRY
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;
in Bounds { vec4 ball; vec4 rectangle; flat int color; } sphere[];
flat out vec4 ball;
flat out int color;

void main() {
  if (sphere[0].ball.w == 0.) return;
  vec4 corners = sphere[0].rectangle / half_size.xyxy - 1.;
  float front = 2. * depth_of(sphere[0].ball.z + sphere[0].ball.w) - 1.;
  for (int corner = 0; corner < 4; ++corner) {
    gl_Position = vec4(corner % 2 == 0 ? corners.x : corners.z, corner < 2 ? corners.y : corners.w, front, 1.);
    ball = sphere[0].ball;
    color = sphere[0].color;
    EmitVertex();
  }
}
#endif

#ifdef FRAGMENT
#ifdef GL_ARB_conservative_depth
layout(depth_greater) out float gl_FragDepth;
#endif
flat in vec4 ball;
flat in int color;
out uint surface;

void main() {
  vec2 screen = screen_of_pixel(gl_FragCoord.xy);
  // The ray, from where it passes the centre's z, in radii.
  vec2 start = (screen * divisor_at(ball.z) - ball.xy) / ball.w;
  vec2 slope = convergence * screen;
  float a = 1. + dot(slope, slope);
  float b = dot(start, slope);
  float discriminant = b * b - a * (dot(start, start) - 1.);
  if (discriminant < 0.) discard;
  float height = (b + sqrt(discriminant)) / a;
  gl_FragDepth = depth_of(ball.z + height * ball.w);
  surface = pack_surface(start - height * slope, color);
}
#endif
