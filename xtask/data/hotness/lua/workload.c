/* Runs workload.lua. */
#include <stdio.h>
#include <stdlib.h>

#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"

int main(int argc, char **argv) {
  lua_State *state = luaL_newstate();
  luaL_openlibs(state);
  lua_pushinteger(state, argc > 1 ? atoi(argv[1]) : 1);
  lua_setglobal(state, "rounds");
  int failed = luaL_dofile(state, "workload.lua");
  if (failed) fprintf(stderr, "%s\n", lua_tostring(state, -1));
  lua_close(state);
  return failed;
}
