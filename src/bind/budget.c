// The budget userdata: a world and an id.
#include "step/budget.h"

#include "bind/bind.h"

static const char TYPE[] = "squishy.budget";

static Budget *find_budget(lua_State *L, Sim **sim) {
    *sim = member_sim(L, 1, TYPE);
    return world_budget(&(*sim)->world, ((Member *)lua_touserdata(L, 1))->id);
}

static Budget *arg_budget(lua_State *L, Sim **sim) {
    Budget *budget = find_budget(L, sim);
    if (!budget) bind_raise(L, "the budget has been removed");
    return budget;
}

static int l_add(lua_State *L) {
    Error err;
    int id = budget_add(arg_sim(L, 1), &err);
    bind_must(L, id > 0, &err);
    lua_pushinteger(L, id);
    return 1;
}

static int l_alive(lua_State *L) {
    Sim *sim;
    lua_pushboolean(L, find_budget(L, &sim) != NULL);
    return 1;
}

static int l_remove(lua_State *L) {
    Sim *sim;
    Budget *budget = arg_budget(L, &sim);
    budget_remove(&sim->world, budget);
    return 0;
}

static int l_ids(lua_State *L) {
    lua_newtable(L); // made first: filling it runs no finalisers
    const Books *books = &arg_sim(L, 1)->world.books;
    for (size_t i = 0; i < books->budgets.count; i++) {
        lua_pushinteger(L, books->budgets.at[i].id);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

#define NAME(number, name) [number] = (name),
static const char *const names[ACCOUNTS] = {WORK_ENTRIES(NAME) HEAT_ENTRIES(NAME)};

// A list of the names of the work, and one of those of the heat.
static int l_names(lua_State *L) {
    for (int k = NO_ACCOUNT + 1; k < ACCOUNTS; k++) {
        if (k == NO_ACCOUNT + 1 || k == FIRST_HEAT) lua_newtable(L);
        lua_pushstring(L, names[k]);
        lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    }
    return 2;
}

// A table of the work, one of the heat, and the change in energy.
static int l_totals(lua_State *L) {
    Sim *sim;
    BudgetState start = arg_budget(L, &sim)->start, now;
    Error err;
    bind_must(L, budget_balance(sim, &now, &err), &err);
    for (int k = NO_ACCOUNT + 1; k < ACCOUNTS; k++) {
        if (k == NO_ACCOUNT + 1 || k == FIRST_HEAT) lua_newtable(L);
        push_number(L,
                    k < FIRST_HEAT ? now.gains[k] - start.gains[k] : start.gains[k] - now.gains[k]);
        lua_setfield(L, -2, names[k]);
    }
    return 2 + push_number(L, now.energy - start.energy);
}

void bind_budget(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"add_budget", l_add}, {"budget_alive", l_alive},   {"budget_remove", l_remove},
        {"budget_ids", l_ids}, {"budget_totals", l_totals}, {"budget_names", l_names},
        {NULL, NULL},
    };
    bind_type(L, TYPE, NULL, functions);
}
