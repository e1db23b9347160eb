add_executable(parcc parcc/parcc.cpp)
target_link_libraries(parcc PRIVATE parccDriver)
add_dependencies(parcc parcc-runtime)
if(TARGET parcc-emulator)
  add_dependencies(parcc parcc-emulator)
endif()
parcc_set_warnings(parcc)
set_target_properties(parcc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                                       INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS parcc DESTINATION bin)

# parcc tells by its name which compiler it stands for.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
foreach(name parcc-cc parcc-c++)
  file(CREATE_LINK parcc ${PROJECT_BINARY_DIR}/bin/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/bin/${name} DESTINATION bin)
endforeach()

# The plugin links nothing: the Clang that loads it has every symbol.
add_library(parcc-plugin MODULE plugin/Plugin.cpp)
target_include_directories(parcc-plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
set_target_properties(parcc-plugin PROPERTIES OUTPUT_NAME plugin)
add_library(parcc-loader MODULE plugin/Loader.cpp)
target_compile_definitions(parcc-loader PRIVATE PARCC_CLANG_VERSION=${LLVM_VERSION_MAJOR})
set_target_properties(parcc-loader PROPERTIES OUTPUT_NAME parcc)
foreach(part parcc-plugin parcc-loader)
  parcc_set_warnings(${part})
  set_target_properties(${part} PROPERTIES PREFIX ""
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/parcc)
  install(TARGETS ${part} DESTINATION lib/parcc)
endforeach()
