# Loading these, and the XML and Unicode libraries that libarchive's unused formats need, takes a
# tenth of a quick command's time. The installed package leaves its users' linking alone.
option(JDDR_STATIC_LIBRARIES "Link libarchive, zstd, lz4, SQLite and libedit into the program" ON)
if(JDDR_STATIC_LIBRARIES)
  set_property(TARGET PkgConfig::Archive PROPERTY INTERFACE_LINK_LIBRARIES
               -l:libarchive.a -l:liblz4.a -l:libzstd.a nettle lzma bz2 z)
  set_property(TARGET PkgConfig::Sqlite PROPERTY INTERFACE_LINK_LIBRARIES -l:libsqlite3.a m)
  set_property(TARGET PkgConfig::Edit PROPERTY INTERFACE_LINK_LIBRARIES
               -l:libedit.a -l:libbsd.a -l:libtinfo.a)
endif()
