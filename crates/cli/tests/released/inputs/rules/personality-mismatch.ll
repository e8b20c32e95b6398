target triple = "x86_64-unknown-linux-gnu"
declare i32 @__gcc_personality_v0(...)
declare i32 @__gxx_personality_v0(...)
define void @callee() personality ptr @__gcc_personality_v0 {
  ret void
}
define void @caller() personality ptr @__gxx_personality_v0 {
  call void @callee()
  ret void
}
