find_package(GTest REQUIRED)
include(GoogleTest)

# Optimising a test takes longer than running it.
set(unoptimised $<$<NOT:$<BOOL:${MSVC}>>:-O0>)

# One GoogleTest program for each folder that has C++ tests.
foreach(folder io engine nn mcts book player usi csa selfplay measure match review)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(${folder}_tests ${sources})
    target_compile_options(${folder}_tests PRIVATE ${unoptimised})
    target_link_libraries(${folder}_tests PRIVATE tokin_${folder} GTest::gmock GTest::gtest_main)
    gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
  endif()
endforeach()

# Lets the Python tests put our rules beside cshogi's.
add_executable(rules_probe programs/rules_probe.cpp)
target_link_libraries(rules_probe PRIVATE tokin_engine)

# One set of sources makes a quick test or, where the code is instrumented for it, the program that fuzz/run drives.
file(GLOB sources CONFIGURE_DEPENDS fuzz/*.cpp)
if(TOKIN_SANITIZE MATCHES fuzzer)
  set(program fuzzer)
  list(FILTER sources EXCLUDE REGEX _test.cpp$)
  add_executable(fuzzer ${sources})
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  set(program fuzz_tests)
  add_executable(fuzz_tests ${sources})
  target_compile_options(fuzz_tests PRIVATE ${unoptimised})
  target_link_libraries(fuzz_tests PRIVATE GTest::gtest_main)
  gtest_discover_tests(fuzz_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endif()
target_include_directories(${program} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(${program} PRIVATE tokin_csa tokin_usi Boost::headers)

find_package(Eigen3 REQUIRED NO_MODULE)
# The mma kernels' source, compiled for the CPU. One header in that folder hides the kernels' own.
add_library(emulated_gpu OBJECT support/emulated_gpu/kernels.cu)
set_source_files_properties(support/emulated_gpu/kernels.cu PROPERTIES LANGUAGE CXX SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(emulated_gpu PRIVATE support/emulated_gpu ${PROJECT_SOURCE_DIR})
target_compile_options(emulated_gpu PRIVATE -O1 -w -fno-strict-aliasing)
target_link_libraries(emulated_gpu PRIVATE Eigen3::Eigen)
target_link_libraries(nn_tests PRIVATE emulated_gpu Eigen3::Eigen)

# Stands in for NVIDIA's driver, under the driver's name.
add_library(stand_in_driver MODULE programs/stand_in_driver.cpp)
target_include_directories(stand_in_driver PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(stand_in_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in
                      OUTPUT_NAME cuda SUFFIX .so.1)
add_library(stand_in_cudnn MODULE programs/stand_in_cudnn.cpp)
set_target_properties(stand_in_cudnn PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)

# The tests that use threads, with only the sources that they need: sanitized code compiles slowly.
if(TOKIN_SANITIZE)
  function(find_sources variable)
    list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0.cpp")
    file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
    list(FILTER sources EXCLUDE REGEX "usi/client.cpp")
    set(${variable} ${sources} PARENT_SCOPE)
  endfunction()
  # Only what the tests spend their time in is optimised.
  find_sources(hot engine/rules/* engine/mate/* nn/cache mcts/*)
  find_sources(cold io/encoding io/files io/settings io/text engine/formats/sfen engine/formats/training/packed_position
               book/apery book/book book/yaneuraou* book/ybb player/* usi/* tests/mcts/thread_pool_test
               tests/usi/engine_test)
  add_library(thread_tests_search OBJECT ${hot})
  target_include_directories(thread_tests_search PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(thread_tests_search PRIVATE spdlog::spdlog Boost::headers)
  add_executable(thread_tests ${cold})
  target_compile_options(thread_tests PRIVATE ${unoptimised})
  target_include_directories(thread_tests PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(thread_tests PRIVATE thread_tests_search spdlog::spdlog Boost::headers GTest::gmock GTest::gtest_main)
endif()
