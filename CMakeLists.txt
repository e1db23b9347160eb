cmake_minimum_required(VERSION 3.25)
project(parcc VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "An auto-parallelizing compiler for loop nests in C and C++")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

include(Dependencies)
include(AddLibrary)
add_subdirectory(lib)
add_subdirectory(runtime)
add_subdirectory(tools)
add_subdirectory(test)
