# The JavaScript engine and what runs in it. tools/dev/setup/quickjs.sh fetches both.

# Links QuickJS. ICU is loaded by name when a script needs it, so only its headers count here.
function(reeve_use_quickjs target)
  set(unpacked "${PROJECT_SOURCE_DIR}/build/quickjs")
  find_path(QUICKJS_INCLUDE_DIR quickjs/quickjs.h HINTS "${unpacked}/include" REQUIRED)
  find_library(QUICKJS_LIBRARY libquickjs.a HINTS "${unpacked}/lib" PATH_SUFFIXES quickjs REQUIRED)
  find_path(ICU_INCLUDE_DIR unicode/unumberformatter.h REQUIRED)
  # QuickJS has no hook for its clock or its zone. So its calls go to the job's time, and to UTC.
  set(library "${CMAKE_CURRENT_BINARY_DIR}/libquickjs.a")
  add_custom_command(OUTPUT "${library}" DEPENDS "${QUICKJS_LIBRARY}" VERBATIM
    COMMAND "${CMAKE_OBJCOPY}" --redefine-sym gettimeofday=reeve_script_time
      --redefine-sym localtime_r=gmtime_r "${QUICKJS_LIBRARY}" "${library}")
  add_custom_target(quickjs DEPENDS "${library}")
  add_dependencies(${target} quickjs)
  target_link_libraries(${target} PRIVATE "${library}" ${CMAKE_DL_LIBS})
  target_include_directories(${target} SYSTEM PRIVATE "${QUICKJS_INCLUDE_DIR}" "${ICU_INCLUDE_DIR}")
endfunction()

# Writes the named files of `folder` as the entries of a list in scripts/realm.cpp.
function(reeve_embed_scripts target folder)
  set(entries "")
  foreach(file IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/${file}")
    cmake_path(GET file FILENAME name)
    file(READ "${folder}/${file}" text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT embedded/script_sources.inc CONTENT "@entries@" @ONLY)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded")
endfunction()
