cmake_minimum_required(VERSION 3.16)
project(triangles LANGUAGES C CXX)

add_library(graph src/graph.cpp src/trace.c)
target_include_directories(graph PUBLIC include)
add_executable(triangles src/main.cpp)
target_link_libraries(triangles graph)

find_package(parcc REQUIRED)
parcc_enable(graph)
parcc_enable(triangles)
