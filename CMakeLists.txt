cmake_minimum_required(VERSION 3.22)
# The only place with the version number: the program, its packages and both pyproject.toml files take it from here.
project(tokin VERSION 0.2.0 LANGUAGES CXX)

set(TOKIN_CUDA AUTO CACHE STRING "Build the GPU kernels: AUTO, ON or OFF")
set(TOKIN_CUDNN AUTO CACHE STRING "Also build the cuDNN back end: AUTO, ON or OFF")
set(TOKIN_ONNXRUNTIME AUTO CACHE STRING "Build the ONNX Runtime back end: AUTO, ON or OFF")
set(TOKIN_ARCH native CACHE STRING "Processor to build for (-march); empty for the compiler's default")
set(TOKIN_SANITIZE "" CACHE STRING "Sanitizers to build with (-fsanitize)")
option(TOKIN_TESTS "Build the tests" ON)
option(TOKIN_WARNINGS_AS_ERRORS "Stop at compiler warnings" OFF)

include(cmake/compiler.cmake)
include(cmake/conda_headers.cmake)
include(cmake/targets.cmake)
include(cmake/python.cmake)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)
# Link Boost statically if possible, so that the program still starts after the system upgrades Boost.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 CONFIG QUIET COMPONENTS program_options filesystem)
if(NOT TARGET Boost::filesystem)
  set(Boost_USE_STATIC_LIBS OFF)
  find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options filesystem)
endif()

# In dependency order: a folder uses only those before it.
foreach(folder io engine nn mcts book player usi csa selfplay measure match review app cli train python)
  add_subdirectory(${folder})
endforeach()

include(cmake/install.cmake)

if(TOKIN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
