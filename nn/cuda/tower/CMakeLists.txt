# Apart from the rest, because the kernel's instructions exist on Hopper alone.
add_library(tokin_tower_kernel OBJECT kernel.cu)
set_target_properties(tokin_tower_kernel PROPERTIES CUDA_ARCHITECTURES 90a-real CUDA_STANDARD 17
                      CUDA_VISIBILITY_PRESET hidden)
target_compile_options(tokin_tower_kernel PRIVATE --expt-relaxed-constexpr)
target_include_directories(tokin_tower_kernel PRIVATE ${PROJECT_SOURCE_DIR})

# Apart too, so that tests can check it without a GPU.
add_library(tokin_tower_packing STATIC calibration.cpp packing.cpp)
target_link_libraries(tokin_tower_packing PUBLIC tokin_nn Eigen3::Eigen)

target_sources(tokin_cuda PRIVATE evaluator.cpp)
target_link_libraries(tokin_cuda PRIVATE tokin_tower_kernel tokin_tower_packing)
