# A project of someone else's, which links to the installed library.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES CXX)

find_package(mote 0.2 REQUIRED)
add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE mote::mote)
