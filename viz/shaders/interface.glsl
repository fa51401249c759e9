// Dear ImGui's triangles.
#ifdef VERTEX
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 place_in_font;
layout(location = 2) in vec4 tint;
out vec2 place;
out vec4 color;

void main() {
  place = place_in_font;
  color = tint;
  gl_Position = vec4((position / half_size - 1.) * vec2(1., -1.), 0., 1.);
}
#endif

#ifdef FRAGMENT
uniform sampler2D font;
in vec2 place;
in vec4 color;
out vec4 pixel;

void main() { pixel = color * texture(font, place); }
#endif
