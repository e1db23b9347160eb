add_executable(parcc parcc/parcc.cpp)
target_link_libraries(parcc PRIVATE parccDriver)
add_dependencies(parcc parcc-runtime)
parcc_set_warnings(parcc)
set_target_properties(parcc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                                       INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS parcc DESTINATION bin)
