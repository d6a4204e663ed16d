lockstep_component(report USES lockstep_support)

# What the web page is made of: share/lockstep/page.
file(GLOB assets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} page/*)
foreach(asset IN LISTS assets)
  configure_file(${asset} ${LOCKSTEP_SHARE_DIR}/${asset} COPYONLY)
endforeach()
