target triple = "amdgcn-amd-amdhsa"
define void @callee() "target-cpu"="gfx90a" {
  ret void
}
define void @caller() "target-cpu"="gfx90a" "amdgpu-ieee"="false" {
  call void @callee()
  ret void
}
