find_package(GTest REQUIRED)
include(GoogleTest)

# One GoogleTest program for each folder that has C++ tests.
foreach(folder engine nn mcts book usi selfplay match)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    add_executable(${folder}_tests ${sources})
    target_link_libraries(${folder}_tests PRIVATE tokin_${folder} GTest::gmock GTest::gtest_main)
    gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
  endif()
endforeach()

# Lets the Python tests put our rules beside cshogi's.
add_executable(rules_probe programs/rules_probe.cpp)
target_link_libraries(rules_probe PRIVATE tokin_engine)

if(TARGET tokin_cuda)
  target_link_libraries(nn_tests PRIVATE tokin_cuda tokin_tower_packing)
  target_compile_definitions(nn_tests PRIVATE TOKIN_HAS_CUDA)
endif()
