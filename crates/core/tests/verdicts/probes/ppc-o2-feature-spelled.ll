target triple = "powerpc64le-unknown-linux-gnu"
define void @callee(ptr %p, i32 %n) "target-cpu"="ppc64le" {
  store volatile i32 1, ptr %p
  ret void
}
define void @caller(ptr %p, i32 %n) "target-cpu"="ppc64le" "target-features"="+invariant-function-descriptors" {
  call void @callee(ptr %p, i32 %n)
  ret void
}
