// A stand-in for the OpenMP device runtime, cut down to reductions. Each entry point takes
// the helpers of a reduction as pointers, so the optimiser copies every reduction's helpers into it.
using Shuffle = void (*)(void *data, short lane, short offset, short algorithm);
using WarpCopy = void (*)(void *data, int warps);
using Transfer = void (*)(void *buffer, int slot, void *data);

static unsigned finished_teams;

[[gnu::always_inline]] static void reduce_warp(void *data, Shuffle shuffle, unsigned lane, unsigned lanes) {
  short algorithm = lanes == 64 ? 0 : __builtin_amdgcn_read_exec() + 1 == 1ul << lanes ? 1 : 2;
#pragma unroll
  for (short offset = 32; offset > 0; offset /= 2)
    if (offset < lanes) shuffle(data, lane, offset, algorithm);
}

[[gnu::always_inline]] static void reduce_block(void *data, Shuffle shuffle, WarpCopy copy) {
  unsigned thread = __builtin_amdgcn_workitem_id_x(), threads = __builtin_amdgcn_workgroup_size_x();
  reduce_warp(data, shuffle, thread % 64, thread / 64 < threads / 64 ? 64 : threads % 64);
  if (threads <= 64) return;
  copy(data, (threads + 63) / 64);
  if (thread < 64) reduce_warp(data, shuffle, thread, (threads + 63) / 64);
}

extern "C" int __kmpc_nvptx_parallel_reduce_nowait_v2(void *, unsigned long, void *data, Shuffle shuffle,
                                                      WarpCopy copy) {
  reduce_block(data, shuffle, copy);
  return __builtin_amdgcn_workitem_id_x() == 0;
}

extern "C" int __kmpc_nvptx_teams_reduce_nowait_v2(void *, void *buffer, unsigned slots, unsigned long, void *data,
                                                   Shuffle shuffle, WarpCopy copy, Transfer store,
                                                   Transfer add_to, Transfer load, Transfer add_from) {
  unsigned thread = __builtin_amdgcn_workitem_id_x(), team = __builtin_amdgcn_workgroup_id_x();
  unsigned threads = __builtin_amdgcn_workgroup_size_x(), teams = __builtin_amdgcn_grid_size_x() / threads;
  if (thread == 0 && team < slots) store(buffer, team, data);
  if (thread == 0 && team >= slots) add_to(buffer, team % slots, data);
  if (__atomic_add_fetch(&finished_teams, thread == 0, __ATOMIC_SEQ_CST) != teams) return 0;
  load(buffer, thread, data);
  for (unsigned slot = thread + threads; slot < slots; slot += threads) add_from(buffer, slot, data);
  reduce_block(data, shuffle, copy);
  return thread == 0;
}
