#include "viz/render/painter.hpp"

#include <filesystem>
#include <mutex>

namespace mote {
namespace {

/// ImGui's current context is one global, and the window and a movie paint from different threads.
std::mutex imgui_in_use;

/// Returns an empty path if no font is installed, and then ImGui's own must do.
std::string system_font() {
  const char* conda = std::getenv("CONDA_PREFIX");
  for (const std::string& path : std::initializer_list<std::string>{
           "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
           "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf", "/usr/share/fonts/dejavu/DejaVuSans.ttf",
           "/usr/share/fonts/TTF/DejaVuSans.ttf", "/usr/share/fonts/truetype/DejaVuSans.ttf",
           std::string(conda != nullptr ? conda : "") + "/fonts/DejaVuSans.ttf"}) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored)) return path;
  }
  return "";
}

}  // namespace

std::string legible(std::string words) {
  static const bool has_greek = !system_font().empty();
  if (has_greek) return words;
  using Spelling = std::pair<std::string_view, std::string_view>;
  for (const auto& [letter, name] : {Spelling{"τ", "tau"}, {"σ", "sigma"}, {"ε", "epsilon"}}) {
    for (size_t at = words.find(letter); at != std::string::npos; at = words.find(letter, at))
      words.replace(at, letter.size(), name);
  }
  return words;
}

Painter::Painter(float text_height) : text_height_(text_height) {
  // Latin, Greek and Cyrillic.
  static constexpr std::array<ImWchar, 5> letters = {0x20, 0x17f, 0x391, 0x45f, 0};
  const std::lock_guard lock(imgui_in_use);
  context_ = ImGui::CreateContext();
  ImGui::SetCurrentContext(context_);
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
  ImFontConfig font;
  font.SizePixels = text_height;
  if (const std::string path = system_font(); path.empty()) {
    io.Fonts->AddFontDefault(&font);
  } else {
    io.Fonts->AddFontFromFileTTF(path.c_str(), text_height, &font, letters.data());
  }
  unsigned char* pixels = nullptr;
  PictureSize size;
  io.Fonts->GetTexDataAsRGBA32(&pixels, &size.width, &size.height);
  font_.assign(size, pixels);
  io.Fonts->SetTexID(ImTextureID{});
  ImGuiStyle& style = ImGui::GetStyle();
  style.FrameRounding = style.GrabRounding = 3;
  style.WindowBorderSize = 0;
  style.Colors[ImGuiCol_WindowBg] = ImColor(paint_of({0x1d2129}));
  style.ScaleAllSizes(text_height / 15);
}

Painter::~Painter() {
  const std::lock_guard lock(imgui_in_use);
  ImGui::DestroyContext(context_);
}

void Painter::paint(PictureSize size, const std::function<void()>& build,
                    const std::function<void(ImGuiIO&)>& feed) {
  const ImDrawData* lists = nullptr;
  {
    const std::lock_guard lock(imgui_in_use);
    ImGui::SetCurrentContext(context_);
    ImGui::GetIO().DisplaySize = {static_cast<float>(size.width), static_cast<float>(size.height)};
    if (feed) feed(ImGui::GetIO());
    ImGui::NewFrame();
    build();
    ImGui::Render();
    lists = ImGui::GetDrawData();
  }
  draw(*lists, size);
}

void Painter::draw(const ImDrawData& lists, PictureSize size) {
  const gl::Enabled blending(GL_BLEND);
  const gl::Enabled clipping(GL_SCISSOR_TEST);
  gl::BlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
  program_.use().set("half_size", size.width / 2.0, size.height / 2.0).set("font", font_);
  vertices_.bind();
  gl::BindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices_.id());
  gl::Vertices::describe(0, 2, GL_FLOAT, sizeof(ImDrawVert), offsetof(ImDrawVert, pos));
  gl::Vertices::describe(1, 2, GL_FLOAT, sizeof(ImDrawVert), offsetof(ImDrawVert, uv));
  gl::Vertices::describe(2, 4, GL_UNSIGNED_BYTE, sizeof(ImDrawVert), offsetof(ImDrawVert, col));
  for (int index = 0; index < lists.CmdListsCount; ++index) {
    const ImDrawList& list = *lists.CmdLists[index];
    gl::BufferData(GL_ARRAY_BUFFER, list.VtxBuffer.size_in_bytes(), list.VtxBuffer.Data, GL_STREAM_DRAW);
    gl::BufferData(GL_ELEMENT_ARRAY_BUFFER, list.IdxBuffer.size_in_bytes(), list.IdxBuffer.Data,
                   GL_STREAM_DRAW);
    for (const ImDrawCmd& command : list.CmdBuffer) {
      const ImVec4 clip = command.ClipRect;
      if (clip.z <= clip.x || clip.w <= clip.y) continue;
      gl::Scissor(static_cast<int>(clip.x), size.height - static_cast<int>(clip.w),
                  static_cast<int>(clip.z - clip.x), static_cast<int>(clip.w - clip.y));
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      const auto* first = reinterpret_cast<const void*>(command.IdxOffset * sizeof(ImDrawIdx));
      gl::DrawElementsBaseVertex(GL_TRIANGLES, static_cast<GLsizei>(command.ElemCount),
                                 sizeof(ImDrawIdx) == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT, first,
                                 static_cast<GLint>(command.VtxOffset));
    }
  }
}

}  // namespace mote
