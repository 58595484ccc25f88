# CPack reads this to find the .deb's dependencies, from the program alone. Its own scan would include
# libtokin_cuda.so, and make the package depend on NVIDIA's libraries. Apart from those, the two need the same ones.
if(CPACK_GENERATOR STREQUAL DEB)
  set(folder ${CPACK_TOKIN_BUILD}/_CPack_Packages/depends)
  file(WRITE ${folder}/debian/control "")
  file(MAKE_DIRECTORY ${folder}/debian/tokin/DEBIAN)
  file(COPY ${CPACK_TOKIN_BUILD}/tokin DESTINATION ${folder}/debian/tokin)
  execute_process(COMMAND ${CPACK_TOKIN_SHLIBDEPS} -O debian/tokin/tokin WORKING_DIRECTORY ${folder}
                  OUTPUT_VARIABLE depends OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "shlibs:Depends=" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${depends}")
endif()
