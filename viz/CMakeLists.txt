embed_files(viz/shaders viz/gl/program.hpp mote::shader_files ${PROJECT_BINARY_DIR}/generated/shaders.cpp)

add_library(mote_viz STATIC
  ${PROJECT_BINARY_DIR}/generated/shaders.cpp
  gl/functions.cpp
  gl/headless_context.cpp
  gl/objects.cpp
  gl/program.cpp
  render/glow_pass.cpp
  render/image.cpp
  render/legend.cpp
  render/painter.cpp
  render/particle_buffer.cpp
  render/renderer.cpp
  render/sphere_pass.cpp
  render/staging.cpp
  render/studio.cpp
  scene/camera.cpp
  scene/colors.cpp
  scene/shot.cpp
  scene/subject.cpp
  window/commands.cpp
  window/live_view.cpp
  window/panel.cpp
  window/viewer.cpp
  window/window.cpp)
target_include_directories(mote_viz SYSTEM PRIVATE
  ${GL_INCLUDE_DIR} ${EGL_INCLUDE_DIR} ${GLFW_INCLUDE_DIR} ${IMGUI_INCLUDE_DIR})
target_link_libraries(mote_viz PUBLIC mote_sim PRIVATE ${IMGUI_LIBRARY} PNG::PNG Threads::Threads ${CMAKE_DL_LIBS})
if(STB_LIBRARY)
  target_link_libraries(mote_viz PRIVATE ${STB_LIBRARY})
endif()

add_library(mote_viz_without_cuda OBJECT gl/no_cuda_transfer.cpp)
target_link_libraries(mote_viz_without_cuda PRIVATE mote_options)
if(MOTE_HAS_CUDA)
  target_sources(mote_viz PRIVATE gl/cuda_transfer.cu)
else()
  target_sources(mote_viz PRIVATE $<TARGET_OBJECTS:mote_viz_without_cuda>)
endif()
