#include "model/grips.h"

#include <stdlib.h>
#include <string.h>

Grips *grips_new(int vertices) {
    size_t bytes = 2 * (size_t)vertices * sizeof(int);
    Grips *grips = malloc(sizeof *grips + bytes);
    if (!grips) return NULL;
    int *first = memset(grips + 1, 0xFF, bytes);
    *grips = (Grips){{{.first = first}, {.first = first + vertices}}};
    return grips;
}

void grips_free(Grips *grips) {
    for (int side = 0; grips && side < 2; side++) free(grips->side[side].all.at);
    free(grips);
}

void grip_list_clear(GripList *list) {
    for (size_t i = 0; i < list->all.count; i++) list->first[list->all.at[i].vertex] = -1;
    list->all.count = 0;
}

bool grip_list_add(GripList *list, Grip grip) {
    grip.next = list->first[grip.vertex];
    if (!ARRAY_PUSH(list->all, grip)) return false;
    list->first[grip.vertex] = (int)list->all.count - 1;
    return true;
}
