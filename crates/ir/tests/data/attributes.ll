; Attributes whose values bitcode packs into numbers. A line that ends in "; N" needs LLVM N.
source_filename = "attributes"
declare void @none() memory(none)
declare void @read() memory(read, argmem: readwrite)
declare void @parts() memory(argmem: read, inaccessiblemem: write)
declare void @errno() memory(errnomem: write) ; 21
declare void @target() memory(read, target_mem0: write, target_mem1: none) ; 22
declare void @targets() memory(target_mem0: write, target_mem1: write) ; 22
declare nofpclass(nan pinf) float @classes(float nofpclass(all), float nofpclass(snan zero nsub norm)) ; 17
declare range(i8 -1, 5) i8 @ranges(i128 range(i128 -99999999999999999999, 99999999999999999999), i1 range(i1 0, 1)) ; 19
declare void @writes(ptr initializes((0, 4), (8, 12))) ; 19
declare void @captures(ptr captures(none), ptr captures(address_is_null, read_provenance), ptr captures(ret: address, provenance), ptr captures(address, ret: address, provenance)) ; 21
declare void @dead(ptr dead_on_return) ; 21
declare void @plain() nocreateundeforpoison sanitize_alloc_token sanitize_type nodivergencesource sanitize_realtime ; 22
declare void @dead_bytes(ptr dead_on_return(4)) nooutline flatten noipa ; 23
declare void @flush() denormal_fpenv(preservesign) ; 23
declare void @flush_float() denormal_fpenv(float: preservesign) ; 23
declare void @flush_mixed() denormal_fpenv(dynamic|ieee, float: positivezero|preservesign) ; 23
declare void @keep_float() denormal_fpenv(preservesign, float: ieee) ; 23
