/* A command whose scaled_add takes everything and prints what it is given. */
#include <stdio.h>
#include <tilecheck_serve.h>

static void print_tensor(const char* name, const tilecheck_tensor* t) {
  printf("%s: misaligned %d scale %d strides", name, (int)((uintptr_t)t->data % 64), t->scale);
  for (int axis = 0; axis < t->rank; ++axis) printf(" %d", (int)t->strides[axis]);
  printf(" tiles");
  for (int64_t i = 0; i < t->size; ++i) printf(" %d", t->tiles[i]);
  printf("\n");
}

static tilecheck_status scaled_add(const tilecheck_call* call) {
  print_tensor("x", &call->x);
  print_tensor("y", &call->y);
  printf("a: given %d real %a integer %lld\n", call->a.given, call->a.real,
         (long long)call->a.integer);
  printf("b: tensor %d real %a\n", call->b.tensor.data != NULL, call->b.real);
  printf("form %d overflow %d tolerance %g tiles %d\n", call->form, call->overflow, call->tolerance,
         call->tiles);
  return TILECHECK_OK;
}

TILECHECK_BACKEND("echo", {"scaled_add", scaled_add, (TILECHECK_TAKES_MAPPING << 1) - 1})

int main(void) {
  printf("Welcome to the board. Mail admin@tile");
  return tilecheck_serve(tilecheck_open());
}
