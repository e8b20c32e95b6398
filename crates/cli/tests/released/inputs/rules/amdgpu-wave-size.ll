target triple = "amdgcn-amd-amdhsa"
define void @callee() "target-cpu"="gfx1030" "target-features"="+wavefrontsize64" {
  ret void
}
define void @caller() "target-cpu"="gfx1030" {
  call void @callee()
  ret void
}
