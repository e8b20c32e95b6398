target triple = "x86_64-unknown-linux-gnu"
define void @callee() noinline optnone {
  ret void
}
define void @caller() noinline optnone {
  call void @callee()
  ret void
}
