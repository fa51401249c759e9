embed_files(viz/shaders viz/gl/program.hpp mote::shader_files ${PROJECT_BINARY_DIR}/generated/shaders.cpp)

find_sources(sources *.cpp EXCEPT no_cuda_transfer)
add_library(mote_viz STATIC ${PROJECT_BINARY_DIR}/generated/shaders.cpp ${sources})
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
