// Raw looks at Lua's values: the order of a table's keys, and what has changed in a resumable
// script.
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "bind/bind.h"

static uint64_t float_bits(lua_State *L, int index) {
    double value = lua_tonumber(L, index);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// Unlike ==, this tells 1 from 1.0, and takes a NaN for itself.
static bool same(lua_State *L, int a, int b) {
    if (lua_type(L, a) != LUA_TNUMBER || lua_type(L, b) != LUA_TNUMBER)
        return lua_rawequal(L, a, b);
    if (lua_isinteger(L, a) != lua_isinteger(L, b)) return false;
    return lua_isinteger(L, a) ? lua_rawequal(L, a, b) : float_bits(L, a) == float_bits(L, b);
}

static int l_same(lua_State *L) {
    lua_pushboolean(L, same(L, 1, 2));
    return 1;
}

// Adds the key on top of the stack to the list at 3, which is made when it is first needed.
static void list_key(lua_State *L) {
    if (lua_isnil(L, 3)) {
        lua_newtable(L);
        lua_replace(L, 3);
    }
    lua_pushvalue(L, -1);
    lua_rawseti(L, 3, (lua_Integer)lua_rawlen(L, 3) + 1);
}

// The keys at which two tables differ, or nil if there are none.
static int l_differences(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_settop(L, 2);
    lua_pushnil(L);
    for (int side = 1; side <= 2; side++) {
        for (lua_pushnil(L); lua_next(L, side);) {
            lua_pushvalue(L, -2);
            bool absent = lua_rawget(L, 3 - side) == LUA_TNIL;
            bool differs = absent || (side == 1 && !same(L, -1, -2));
            lua_pop(L, 2);
            if (differs) list_key(L);
        }
    }
    return 1;
}

// Equal for values that are the same. An object stands for its address.
static uint64_t identity(lua_State *L, int index) {
    if (lua_isinteger(L, index)) return (uint64_t)lua_tointeger(L, index) ^ 0x9E3779B97F4A7C15U;
    switch (lua_type(L, index)) {
    case LUA_TNUMBER: return float_bits(L, index);
    case LUA_TBOOLEAN: return 1 + (uint64_t)lua_toboolean(L, index);
    case LUA_TNIL: return 3;
    default: return (uintptr_t)lua_topointer(L, index);
    }
}

// A hash of what the table on top of the stack holds, or of the first upvalue of a function there.
static lua_Integer fingerprint(lua_State *L) {
    int top = lua_gettop(L);
    bool is_table = lua_istable(L, top);
    uint64_t sum = 0;
    if (is_table ? lua_getmetatable(L, top) : lua_getupvalue(L, top, 1) != NULL)
        sum = identity(L, -1);
    for (lua_pushnil(L); is_table && lua_next(L, top); lua_pop(L, 1))
        sum += random_mix(random_mix(identity(L, -2)) + identity(L, -1));
    lua_settop(L, top);
    return (lua_Integer)sum;
}

static int l_fingerprint(lua_State *L) {
    lua_settop(L, 1);
    lua_pushinteger(L, fingerprint(L));
    return 1;
}

// Takes a table of fingerprints by value, and lists the values whose own is another by now.
static int l_changed(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 2);
    lua_newtable(L);
    for (lua_pushnil(L); lua_next(L, 1);) {
        lua_Integer before = lua_tointeger(L, -1);
        lua_pop(L, 1);
        if (fingerprint(L) != before) list_key(L);
    }
    return 1;
}

// The kinds of key, in their order.
typedef enum { KEY_NUMBER, KEY_STRING, KEY_BOOLEAN, KEY_MEMBER, KEY_OTHER } KeyKind;

typedef struct {
    KeyKind kind;
    Bytes text;        // a string, or the class of a member
    double number;     // or the id of a member
    lua_Integer exact; // tells apart the integers that round to one double
    lua_Integer place; // in Lua's own order
} Key;

static Key key_on_top(lua_State *L, lua_Integer place) {
    Key key = {.kind = KEY_OTHER, .text = {"", 0}, .place = place};
    int top = lua_gettop(L), type = lua_type(L, top);
    if (type == LUA_TNUMBER) {
        key.kind = KEY_NUMBER;
        key.number = lua_tonumber(L, top);
        key.exact = lua_isinteger(L, top) ? lua_tointeger(L, top) : LUA_MAXINTEGER;
    } else if (type == LUA_TSTRING) {
        key.kind = KEY_STRING;
        key.text = arg_bytes(L, top);
    } else if (type == LUA_TBOOLEAN) {
        key.kind = KEY_BOOLEAN;
        key.number = lua_toboolean(L, top);
    } else if (type == LUA_TUSERDATA && lua_getiuservalue(L, top, 2) == LUA_TUSERDATA &&
               luaL_testudata(L, -1, "squishy.world") && lua_rawlen(L, top) == sizeof(Member) &&
               luaL_getmetafield(L, top, "__name") == LUA_TSTRING) {
        key.kind = KEY_MEMBER;
        key.text = arg_bytes(L, lua_gettop(L));
        key.exact = llabs(member_number(lua_touserdata(L, top))); // a removed cell's is < 0
        key.number = (double)key.exact;
    }
    lua_settop(L, top);
    return key;
}

static int compare_keys(const void *first, const void *second) {
    const Key *a = first, *b = second;
    if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
    size_t common = a->text.size < b->text.size ? a->text.size : b->text.size;
    int order = common ? memcmp(a->text.data, b->text.data, common) : 0;
    if (order) return order;
    if (a->text.size != b->text.size) return a->text.size < b->text.size ? -1 : 1;
    if (a->number != b->number) return a->number < b->number ? -1 : 1;
    return (a->exact > b->exact) - (a->exact < b->exact);
}

// A list of a table's keys, in the order that docs/reference/scenario.md gives for pairs.
static int l_ordered_keys(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 1);
    lua_newtable(L);
    lua_Integer count = 0;
    bool is_list = true;
    for (lua_pushnil(L); lua_next(L, 1);) {
        lua_copy(L, -2, -1);
        count++;
        is_list = is_list && lua_isinteger(L, -1) && lua_tointeger(L, -1) == count;
        lua_rawseti(L, 2, count);
    }
    if (is_list || count == 1) return 1;
    Key *keys = lua_newuserdatauv(L, (size_t)count * sizeof *keys, 0);
    for (lua_Integer i = 0; i < count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, 2, i + 1);
        keys[i] = key_on_top(L, i + 1);
    }
    qsort(keys, (size_t)count, sizeof *keys, compare_keys);
    lua_createtable(L, (int)count, 0);
    for (lua_Integer i = 0; i < count; i++) {
        lua_rawgeti(L, 2, keys[i].place);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

// A hash of some numbers, strings and booleans. All other values are alike to it.
static int l_hash(lua_State *L) {
    uint64_t hash = 1;
    for (int i = 1; i <= lua_gettop(L); i++) {
        uint64_t part = lua_isnil(L, i) ? 2 : 3 + (uint64_t)lua_toboolean(L, i);
        if (lua_type(L, i) == LUA_TNUMBER) {
            part = float_bits(L, i);
        } else if (lua_type(L, i) == LUA_TSTRING) {
            Bytes text = arg_bytes(L, i);
            const unsigned char *bytes = text.data;
            for (size_t k = 0; k < text.size; k++) part = (part ^ bytes[k]) * 0x100000001B3;
        }
        hash = random_mix(random_mix(hash) + part);
    }
    lua_pushinteger(L, (lua_Integer)hash);
    return 1;
}

// The state of math.random, which is that function's one upvalue; and sets it, if one is given.
static int l_generator(lua_State *L) {
    Bytes given = lua_isnoneornil(L, 2) ? (Bytes){0} : arg_bytes(L, 2);
    if (!lua_iscfunction(L, 1) || !lua_getupvalue(L, 1, 1) || lua_type(L, -1) != LUA_TUSERDATA)
        return 0;
    void *state = lua_touserdata(L, -1);
    size_t size = lua_rawlen(L, -1);
    if (given.data && given.size == size) memcpy(state, given.data, size);
    lua_pushlstring(L, state, size);
    return 1;
}

void bind_values(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"same", l_same},
        {"differences", l_differences},
        {"hash", l_hash},
        {"generator", l_generator},
        {"fingerprint", l_fingerprint},
        {"changed", l_changed},
        {"ordered_keys", l_ordered_keys},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
