// Laws. The userdata of one, or of its parameters, is a world and an id.
#include <string.h>

#include "bind/bind.h"
#include "model/variable.h"

static void copy_name(lua_State *L, int index, char *name, size_t size) {
    size_t length;
    const char *given = luaL_checklstring(L, index, &length);
    luaL_argcheck(L, length < size, 2, "a name is too long");
    memcpy(name, given, length + 1);
}

static int field_option(lua_State *L, const char *name, const char *const *options) {
    lua_getfield(L, 2, name);
    int option = luaL_checkoption(L, -1, NULL, options);
    lua_pop(L, 1);
    return option;
}

// Leaves the list on the stack, under a userdata with room for its items.
static void *room_for_list(lua_State *L, const char *name, size_t size, int *count) {
    luaL_argcheck(L, lua_getfield(L, 2, name) == LUA_TTABLE && lua_rawlen(L, -1) < 1000000, 2,
                  name);
    *count = (int)lua_rawlen(L, -1);
    return memset(lua_newuserdatauv(L, (size_t)*count * size, 0), 0, (size_t)*count * size);
}

static void read_nodes(lua_State *L, Law *law) {
    const char *names[OPS + 1] = {0};
    memcpy(names, op_names, sizeof op_names);
    law->nodes = room_for_list(L, "nodes", sizeof(Node), &law->node_count);
    for (int i = 0; i < law->node_count; i++) {
        luaL_argcheck(L, lua_rawgeti(L, -2, i + 1) == LUA_TTABLE, 2, "nodes");
        lua_getfield(L, -1, "op");
        Node *node = &law->nodes[i];
        *node =
            (Node){(Op)luaL_checkoption(L, -1, NULL, names), .value = field_number(L, -2, "value")};
        for (int k = 0; k < 3; k++) {
            node->of[k] = lua_rawgeti(L, -2, k + 1) == LUA_TNIL ? 0 : (int)lua_tointeger(L, -1) - 1;
            lua_pop(L, 1);
        }
        lua_pop(L, 2);
    }
}

static void read_symbols(lua_State *L, Law *law) {
    law->symbols = room_for_list(L, "symbols", sizeof(Symbol), &law->symbol_count);
    for (int i = 0; i < law->symbol_count; i++) {
        luaL_argcheck(L, lua_rawgeti(L, -2, i + 1) == LUA_TTABLE, 2, "symbols");
        law->symbols[i].value = field_number(L, -1, "value");
        lua_getfield(L, -1, "name");
        copy_name(L, -1, law->symbols[i].name, SYMBOL_NAME_SIZE);
        lua_pop(L, 2);
    }
}

Law arg_formula(lua_State *L) {
    luaL_checktype(L, 2, LUA_TTABLE);
    Law law = {
        .results = {(int)field_number(L, 2, "first") - 1, (int)field_number(L, 2, "last") - 1}};
    read_nodes(L, &law);
    read_symbols(L, &law);
    return law;
}

static Law arg_definition(lua_State *L) {
    Law law = arg_formula(L);
    law.site = (Site)field_option(L, "on", site_names);
    law.kind = (LawKind)field_option(L, "kind", law_kind_names);
    law.replaces = field_number(L, 2, "replaces") > 0;
    law.walls = field_number(L, 2, "on_walls") > 0;
    law.tag = (int)field_number(L, 2, "tag");
    law.range = field_number(L, 2, "range");
    lua_getfield(L, 2, "name");
    copy_name(L, -1, law.name, sizeof law.name);
    return law;
}

// A law whose derivatives are too large is refused now, rather than in the first step.
static int add_law(World *w, const Law *given, Error *err) {
    Law *law = world_add_law(w, given, err);
    if (!law) return 0;
    CompiledLaw compiled;
    bool ok = law_compile(&compiled, w, law, err);
    compiled_law_free(&compiled);
    if (!ok) world_remove_law(w, law);
    return ok ? law->id : 0;
}

// The old one goes only once the new one is known to be good. Until then it has no name to clash.
static int swap_law(World *w, const Law *given, int old_id, Error *err) {
    char *name = world_law(w, old_id)->name, first = name[0];
    name[0] = '\0';
    int id = add_law(w, given, err);
    world_law(w, old_id)->name[0] = first;
    if (id) world_remove_law(w, world_law(w, old_id));
    return id;
}

// Returns its id, or nil and the reason. A third argument is the id of a law that it supplants.
static int l_add_law(lua_State *L) {
    int old_id = (int)luaL_optinteger(L, 3, 0);
    Law law = arg_definition(L);
    Sim *sim = arg_sim(L, 1);
    Error err;
    bind_level(L, sim);
    int id = world_law(&sim->world, old_id) ? swap_law(&sim->world, &law, old_id, &err)
                                            : add_law(&sim->world, &law, &err);
    if (!id) return push_failure(L, &err);
    if (law_is_of_field(law.kind)) world_field_changed(&sim->world);
    lua_pushinteger(L, id);
    return 1;
}

static Law *arg_law(lua_State *L) {
    Law *law = world_law(&arg_sim(L, 1)->world, (int)luaL_checkinteger(L, 2));
    luaL_argcheck(L, law, 2, "no such law");
    return law;
}

static int l_remove_law(lua_State *L) {
    bind_level(L, arg_sim(L, 1));
    world_remove_law(&arg_sim(L, 1)->world, arg_law(L));
    return 0;
}

// For the nth law: its id, name, site and kind, and its results.
static int l_law(lua_State *L) {
    const World *w = &arg_sim(L, 1)->world;
    size_t index = (size_t)luaL_checkinteger(L, 2) - 1;
    if (index >= w->laws.count) return 0;
    Law law = w->laws.at[index];
    lua_pushinteger(L, law.id);
    lua_pushstring(L, law.name);
    lua_pushstring(L, site_names[law.site]);
    lua_pushstring(L, law_kind_names[law.kind]);
    lua_pushinteger(L, law.results[0] + 1);
    lua_pushinteger(L, law.results[1] + 1);
    return 6;
}

// The operation, value and operands of the nth node.
static int l_law_node(lua_State *L) {
    const Law *law = arg_law(L);
    size_t index = (size_t)luaL_checkinteger(L, 3) - 1;
    if (index >= (size_t)law->node_count) return 0;
    Node node = law->nodes[index];
    int operands = node.op == OP_INPUT ? 1 : op_operands[node.op];
    lua_pushstring(L, op_names[node.op]);
    push_number(L, node.value);
    for (int k = 0; k < operands; k++) lua_pushinteger(L, node.of[k] + 1);
    return 2 + operands;
}

static int l_law_symbol(lua_State *L) {
    const Law *law = arg_law(L);
    size_t index = (size_t)luaL_checkinteger(L, 3) - 1;
    if (index >= (size_t)law->symbol_count) return 0;
    Symbol symbol = law->symbols[index];
    lua_pushstring(L, symbol.name);
    return 1 + push_number(L, symbol.value);
}

static int l_set_parameter(lua_State *L) {
    size_t index = (size_t)luaL_checkinteger(L, 3) - 1;
    luaL_argcheck(L, index < (size_t)arg_law(L)->symbol_count, 3, "no such parameter");
    double value = arg_number(L, 4);
    if (value == arg_law(L)->symbols[index].value) return 0;
    bind_level(L, arg_sim(L, 1));
    law_set_parameter(&arg_sim(L, 1)->world, arg_law(L), (int)index, value);
    return 0;
}

static int l_can_read(lua_State *L) {
    Variable unused;
    Site site = (Site)luaL_checkoption(L, 2, NULL, site_names);
    LawKind kind = (LawKind)luaL_checkoption(L, 3, NULL, law_kind_names);
    const char *name = luaL_checkstring(L, 4);
    lua_pushboolean(L, variable_find(&arg_sim(L, 1)->world, site, kind, name, &unused));
    return 1;
}

// As a set, with false for a name that a property may have too.
static int l_variable_names(lua_State *L) {
    lua_newtable(L);
    for (int what = 0; what < WHATS; what++) {
        if (!variable_names[what]) continue;
        lua_pushboolean(L, variable_name_is_taken(variable_names[what]));
        lua_setfield(L, -2, variable_names[what]);
    }
    return 1;
}

// The id of a member of the type that the second argument names.
static int l_member_id(lua_State *L) {
    const char *type = luaL_checkstring(L, 2);
    member_sim(L, 1, type);
    lua_pushinteger(L, member_number(lua_touserdata(L, 1)));
    return 1;
}

void bind_law(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"add_law", l_add_law},
        {"remove_law", l_remove_law},
        {"law", l_law},
        {"law_node", l_law_node},
        {"law_symbol", l_law_symbol},
        {"set_parameter", l_set_parameter},
        {"can_read", l_can_read},
        {"variable_names", l_variable_names},
        {"member_id", l_member_id},
        {NULL, NULL},
    };
    bind_type(L, "squishy.law", NULL, functions);
    bind_type(L, "squishy.params", NULL, (const luaL_Reg[]){{NULL, NULL}});
}
