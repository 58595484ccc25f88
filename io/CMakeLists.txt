find_package(LibArchive REQUIRED)

tokin_library(io USES Boost::headers fmt::fmt Threads::Threads)
target_link_libraries(tokin_io PRIVATE LibArchive::LibArchive Boost::filesystem ${CMAKE_DL_LIBS})
# Programs that start no other need none of Boost.Process.
set_source_files_properties(child_process.cpp command.cpp program.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(WIN32)
  target_link_libraries(tokin_io PRIVATE ws2_32)  # Boost.Asio
endif()
if(MINGW)
  target_compile_definitions(tokin_io PRIVATE __kernel_entry=)  # Boost.Process 1.74 expects it of the headers.
endif()
if(NOT WIN32)
  # Where there is a separate one, as in conda, its header hides the C library's.
  find_library(SEPARATE_ICONV iconv)
  if(SEPARATE_ICONV)
    set(Iconv_IS_BUILT_IN FALSE)
  endif()
  find_package(Iconv REQUIRED)
  target_link_libraries(tokin_io PRIVATE Iconv::Iconv)
endif()
if(LibArchive_LIBRARY MATCHES "lib[a-z_]+\\.a$")
  # A static library does not say what it needs.
  find_package(LibLZMA REQUIRED)
  find_package(ZLIB REQUIRED)
  find_library(ZSTD_LIBRARY zstd REQUIRED)
  find_package(BZip2 QUIET)
  target_link_libraries(LibArchive::LibArchive INTERFACE LibLZMA::LibLZMA ZLIB::ZLIB ${ZSTD_LIBRARY}
                        $<$<BOOL:${BZIP2_FOUND}>:${BZIP2_LIBRARY_RELEASE}> $<$<BOOL:${WIN32}>:bcrypt>)
  target_compile_definitions(LibArchive::LibArchive INTERFACE LIBARCHIVE_STATIC)
endif()
