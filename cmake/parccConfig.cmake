# What find_package(parcc) loads. It lies in lib/cmake/parcc of an installation or a build folder.
#
#   parcc_enable(<target> [TARGET threads|cuda|cuda-emu|mpi] [FP strict|reproducible|fast]
#                [OPTIONS <option of parcc>...])
#
# Passes the target's C and C++ files and its link through parcc, and links the runtime to it.
cmake_policy(VERSION 3.16...3.25)

if(NOT TARGET parcc::parcc)
  get_filename_component(parcc_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_executable(parcc::parcc IMPORTED GLOBAL)
  set_target_properties(parcc::parcc PROPERTIES IMPORTED_LOCATION "${parcc_PREFIX}/bin/parcc")
  add_library(parcc::runtime STATIC IMPORTED GLOBAL)
  set_target_properties(
    parcc::runtime
    PROPERTIES IMPORTED_LOCATION "${parcc_PREFIX}/lib/libparcc.a"
               INTERFACE_INCLUDE_DIRECTORIES "${parcc_PREFIX}/include"
               INTERFACE_LINK_LIBRARIES "pthread;dl;m"
               INTERFACE_LINK_OPTIONS "LINKER:--export-dynamic-symbol=parcc_*")
  add_library(parcc::emulator STATIC IMPORTED GLOBAL)
  set_target_properties(
    parcc::emulator PROPERTIES IMPORTED_LOCATION "${parcc_PREFIX}/lib/libparcc-emulator.a"
                               INTERFACE_LINK_LIBRARIES "parcc::runtime;boost_context;stdc++")
endif()

function(parcc_enable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TARGET;FP" "OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES
     OR NOT "${arg_TARGET}" MATCHES "^(threads|cuda|cuda-emu|mpi)?$"
     OR NOT "${arg_FP}" MATCHES "^(strict|reproducible|fast)?$")
    message(FATAL_ERROR "usage: parcc_enable(<target> [TARGET threads|cuda|cuda-emu|mpi] "
                        "[FP strict|reproducible|fast] [OPTIONS <option>...])")
  endif()

  get_target_property(launcher parcc::parcc IMPORTED_LOCATION)
  if(arg_TARGET)
    list(APPEND launcher --target=${arg_TARGET})
  endif()
  if(arg_FP)
    list(APPEND launcher --fp=${arg_FP})
  endif()
  # CMake before 3.21 ignores the launchers of the linker.
  foreach(property C_COMPILER_LAUNCHER CXX_COMPILER_LAUNCHER C_LINKER_LAUNCHER CXX_LINKER_LAUNCHER)
    get_property(existing TARGET ${target} PROPERTY ${property})
    set_property(TARGET ${target} PROPERTY ${property} ${launcher} ${arg_OPTIONS} --wrap ${existing})
  endforeach()
  add_dependencies(${target} parcc::parcc)

  set(libraries parcc::runtime)
  if(arg_TARGET STREQUAL "cuda")
    find_package(CUDAToolkit REQUIRED)
    list(APPEND libraries CUDA::cudart_static stdc++
         -Wl,--wrap=pthread_create,--undefined=__wrap_pthread_create,--undefined=pthread_create)
  elseif(arg_TARGET STREQUAL "mpi")
    execute_process(COMMAND ${launcher} --libs RESULT_VARIABLE failed OUTPUT_VARIABLE libraries
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(failed)
      message(FATAL_ERROR "parcc cannot find Open MPI")
    endif()
  elseif(arg_TARGET STREQUAL "cuda-emu")
    set(libraries parcc::emulator)
  endif()
  # target_link_libraries would clash with one or the other of its signatures in the user's calls.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${libraries})
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
  endif()
endfunction()
