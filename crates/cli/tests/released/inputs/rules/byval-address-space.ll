target triple = "x86_64-unknown-linux-gnu"
define void @callee(ptr addrspace(1) byval(i32) %p) {
  ret void
}
define void @caller(ptr addrspace(1) %p) {
  call void @callee(ptr addrspace(1) byval(i32) %p)
  ret void
}
