#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "tilecheck_serve.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tilecheck_watch.h"

enum { TEXT_BYTES = 1 << 16, ALIGNMENT = 64, LARGEST_KEPT_BLOCK = 1 << 30 };

/* Where the data of a call and of its answer lies: in one block, or in a part of each window. */
typedef struct {
  char* allocation;
  size_t capacity;
  char* block; /* Null if there are windows. */
  int part_count;
  struct {
    char* start;
    size_t size;
  } parts[WATCH_MOST_WINDOWS];
} call_memory;

static const char too_little_memory[] = "has too little memory for the case";

/* Each list is in the order of its enum. */
static const char* const type_names[] = {
    "f64",  "f32",  "f16", "bf16", "e5m2", "e4m3fn", "e4m3fnuz", "e5m2fnuz", "e2m1", "e2m3", "e3m2",
    "e8m0", "bool", "i8",  "u8",   "i16",  "u16",    "i32",      "u32",      "i64",  "u64",  NULL};
static const char* const form_names[] = {"add", "subtract", "x_minus_ax_plus_by", NULL};
static const char* const overflow_names[] = {"ieee", "nan", "saturate", "saturate_all", NULL};
static const char* const ability_names[] = {"a",        "form",       "tolerance", "overflow",
                                            "absolute", "accumulate", "scale",     "tensor_scalars",
                                            "strides",  "overlap",    "mapping",   NULL};

/* The place of a word in a list; the list's length if it is not there. */
static int place_of(const char* word, const char* const* names) {
  int place = 0;
  while (names[place] != NULL && strcmp(names[place], word) != 0) ++place;
  return place;
}

/* Cuts off the text up to a separator. At the end of the text it gives empty pieces. */
static char* take(char** text, char separator) {
  char* piece = *text;
  while (**text != separator && **text != '\0') ++*text;
  if (**text != '\0') *(*text)++ = '\0';
  return piece;
}

static int64_t take_integer(char** text) { return strtoll(*text, text, 10); }

static tilecheck_scalar* scalar_member(tilecheck_call* call, const char* name) {
  static const char* const names[] = {"a", "b", "epsilon", "value", NULL};
  tilecheck_scalar* const members[] = {&call->a, &call->b, &call->epsilon, &call->value, NULL};
  return members[place_of(name, names)];
}

static tilecheck_tensor* tensor_member(tilecheck_call* call, const char* name) {
  static const char* const names[] = {"x",         "y",      "out",  "lo", "hi",
                                      "condition", "levels", "bias", NULL};
  tilecheck_tensor* const members[] = {&call->x,      &call->y,    &call->out,
                                       &call->lo,     &call->hi,   &call->condition,
                                       &call->levels, &call->bias, NULL};
  return members[place_of(name, names)];
}

static char* address_of(int64_t offset, char* block) {
  if (block != NULL) return block + offset;
  const int64_t spacing = (int64_t)1 << WATCH_SPACING_BITS;
  return watch_window((int)(offset / spacing)) + offset % spacing;
}

static void read_tensor(char* words, char* block, tilecheck_tensor* tensor) {
  tensor->type = (tilecheck_type)place_of(take(&words, ' '), type_names);
  tensor->scale = (int32_t)take_integer(&words);
  tensor->data = address_of(take_integer(&words), block);
  tensor->rank = (int32_t)take_integer(&words);
  tensor->size = 1;
  for (int axis = 0; axis < tensor->rank; ++axis) {
    tensor->shape[axis] = take_integer(&words);
    tensor->size *= tensor->shape[axis];
  }
  for (int axis = 0; axis < tensor->rank; ++axis) tensor->strides[axis] = take_integer(&words);
}

static double read_float(const char* hex) {
  const uint64_t bits = strtoull(hex, NULL, 16);
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/* Copies an argument to the member of the call that has its name, if there is one. */
static void fill_member(const tilecheck_argument* argument, tilecheck_call* call) {
  const char* const name = argument->name;
  const char* const choice = argument->choice != NULL ? argument->choice : "";
  const tilecheck_scalar* const value = &argument->value;
  tilecheck_scalar* const scalar = scalar_member(call, name);
  tilecheck_tensor* const tensor = tensor_member(call, name);
  if (scalar != NULL) *scalar = *value;
  if (tensor != NULL) *tensor = value->tensor;
  if (strcmp(name, "tolerance") == 0) call->tolerance = value->real;
  if (strcmp(name, "form") == 0) call->form = (tilecheck_form)place_of(choice, form_names);
  if (strcmp(name, "overflow") == 0) {
    call->overflow = (tilecheck_overflow)place_of(choice, overflow_names);
  }
  if (strcmp(name, "absolute") == 0) call->absolute = (int32_t)value->integer;
  if (strcmp(name, "accumulate") == 0) call->accumulate = (int32_t)value->integer;
  if (strcmp(name, "tiles") == 0) call->tiles = (int32_t)value->integer;
}

/* The call's argument of that name. If it has none yet, `unused` becomes it. */
static tilecheck_argument* argument_for(const char* name, tilecheck_argument* unused,
                                        tilecheck_call* call) {
  const tilecheck_argument* const earlier = tilecheck_argument_named(call, name);
  if (earlier != NULL) return (tilecheck_argument*)earlier;
  const tilecheck_scalar* const preset = scalar_member(call, name);
  if (preset != NULL) unused->value = *preset;
  unused->value.given = 1;
  unused->name = name;
  unused->next = call->arguments;
  call->arguments = unused;
  return unused;
}

static void read_line(char* line, char* block, tilecheck_argument* unused, tilecheck_call* call) {
  enum { TENSOR, MAPPING, FLOAT, INTEGER, FLAG, CHOICE, OTHER };
  static const char* const kinds[] = {"tensor", "mapping", "float", "integer",
                                      "flag",   "choice",  NULL};
  const int kind = place_of(take(&line, ' '), kinds);
  if (kind == OTHER) return;
  tilecheck_argument* const argument = argument_for(take(&line, ' '), unused, call);
  tilecheck_scalar* const value = &argument->value;
  if (kind == TENSOR) {
    read_tensor(line, block, &value->tensor);
  } else if (kind == MAPPING) {
    tilecheck_tensor mapping;
    read_tensor(line, block, &mapping);
    value->tensor.tiles = (const int32_t*)mapping.data;
  } else if (kind == FLOAT) {
    value->real = read_float(line);
  } else if (kind == CHOICE) {
    argument->choice = line;
  } else {
    value->integer = (int64_t)strtoull(line, NULL, 10); /* It wraps a negative number. */
  }
  fill_member(argument, call);
}

static size_t count_lines(const char* text) {
  size_t count = 1;
  for (; *text != '\0'; ++text) count += *text == '\n';
  return count;
}

static tilecheck_status run_kernel(const tilecheck_backend* backend, const char* op,
                                   const tilecheck_call* call) {
  for (uint32_t i = 0; i < backend->kernel_count; ++i) {
    const char* const words = backend->kernels[i].op + strspn(backend->kernels[i].op, " \t");
    const size_t length = strcspn(words, " \t\n");
    if (length == strlen(op) && memcmp(words, op, length) == 0)
      return backend->kernels[i].run(call);
  }
  return TILECHECK_UNSUPPORTED;
}

static tilecheck_status run_call(const tilecheck_backend* backend, char* text, char* block,
                                 char* reason) {
  tilecheck_call call;
  memset(&call, 0, sizeof call);
  call.a.real = 1;
  call.a.integer = 1;
  call.reason = reason;
  tilecheck_argument* const arguments =
      (tilecheck_argument*)calloc(count_lines(text), sizeof *arguments);
  if (arguments == NULL) return tilecheck_decline(&call, too_little_memory);
  take(&text, ' ');
  const char* const op = take(&text, '\n');
  for (size_t i = 0; *text != '\0'; ++i) read_line(take(&text, '\n'), block, &arguments[i], &call);
  const tilecheck_status status = run_kernel(backend, op, &call);
  free(arguments);
  return status;
}

/* The message carries the parts of `memory`, unless that is null. */
static void answer(FILE* output, const char* kind, const char* text, const call_memory* memory) {
  const int count = memory != NULL ? memory->part_count : 0;
  size_t size = 0;
  for (int i = 0; i < count; ++i) size += memory->parts[i].size;
  fprintf(output, "@tilecheck %s %lu %lu\n%s", kind, (unsigned long)strlen(text),
          (unsigned long)size, text);
  for (int i = 0; i < count; ++i) fwrite(memory->parts[i].start, 1, memory->parts[i].size, output);
  fflush(output);
}

/* Appends `before` and the first line of `words`. */
static void append(char* text, const char* before, const char* words) {
  const size_t used = strlen(text);
  snprintf(text + used, TEXT_BYTES - used, "%s%.*s", before, (int)strcspn(words, "\n"), words);
}

static void write_hello(const tilecheck_backend* backend, const char* memory, char* text) {
  text[0] = '\0';
  append(text, "protocol 1\nname ", backend->name != NULL ? backend->name : "");
  if (strcmp(memory, "block") != 0) append(text, "\nmemory ", memory);
  for (const char* line = backend->versions; line != NULL && *line != '\0';) {
    append(text, "\nversion ", line);
    line += strcspn(line, "\n");
    line += strspn(line, "\n");
  }
  for (uint32_t i = 0; i < backend->kernel_count; ++i) {
    append(text, "\nop ", backend->kernels[i].op);
    for (int bit = 0; ability_names[bit] != NULL; ++bit) {
      if (backend->kernels[i].takes >> bit & 1) append(text, " ", ability_names[bit]);
    }
  }
}

/* This and the next give 0 if there is too little memory. */
static int prepare_block(call_memory* memory, uint64_t size) {
  if (memory->allocation == NULL || size > memory->capacity ||
      memory->capacity > LARGEST_KEPT_BLOCK) {
    free(memory->allocation);
    memory->capacity = (size_t)size;
    memory->allocation = size < SIZE_MAX - ALIGNMENT ? (char*)malloc(size + ALIGNMENT) : NULL;
  }
  if (memory->allocation == NULL) return 0;
  memory->block = memory->allocation + (0 - (uintptr_t)memory->allocation) % ALIGNMENT;
  memory->parts[0].start = memory->block;
  memory->parts[0].size = (size_t)size;
  memory->part_count = 1;
  return 1;
}

static int prepare_windows(call_memory* memory, char* sizes) {
  memory->block = NULL;
  memory->part_count = 0;
  if (!watch_fit(sizes)) return 0;
  char* bounds = strstr(sizes, "\nparts");
  if (bounds == NULL) return 1;
  for (bounds += strlen("\nparts"); *bounds == ' '; ++memory->part_count) {
    const int64_t first = take_integer(&bounds);
    memory->parts[memory->part_count].start = watch_window(memory->part_count) + first;
    memory->parts[memory->part_count].size = (size_t)(take_integer(&bounds) - first);
  }
  return 1;
}

static int read_parts(FILE* input, const call_memory* memory) {
  for (int i = 0; i < memory->part_count; ++i) {
    const size_t size = memory->parts[i].size;
    if (fread(memory->parts[i].start, 1, size, input) != size) return 0;
  }
  return 1;
}

static void skip(FILE* input, uint64_t size, char* scratch) {
  for (size_t count = 1; size > 0 && count > 0; size -= count) {
    count = fread(scratch, 1, size < TEXT_BYTES ? (size_t)size : (size_t)TEXT_BYTES, input);
  }
}

static void answer_call(const tilecheck_backend* backend, FILE* output, char* text,
                        const call_memory* memory) {
  char reason[TILECHECK_REASON_BYTES] = "";
  watch_begin_call();
  const tilecheck_status status = run_call(backend, text, memory->block, reason);
  const char* const stray = watch_end_call();
  if (stray != NULL) answer(output, "stray", stray, NULL);
  if (status == TILECHECK_OK) {
    answer(output, "done", "", memory);
  } else if (status == TILECHECK_UNSUPPORTED) {
    answer(output, "unsupported", reason, NULL);
  } else {
    answer(output, "error", "", NULL);
  }
}

static int answer_calls(const tilecheck_backend* backend, FILE* input, FILE* output, char* text) {
  static const char header[] = "@tilecheck call";
  static call_memory memory;
  while (fgets(text, TEXT_BYTES, input) != NULL && strncmp(text, header, strlen(header)) == 0) {
    char* numbers = text + strlen(header);
    const uint64_t text_size = (uint64_t)take_integer(&numbers);
    const uint64_t size = (uint64_t)take_integer(&numbers);
    if (text_size >= TEXT_BYTES || fread(text, 1, text_size, input) != text_size) break;
    text[text_size] = '\0';
    char* const windows = strstr(text, "\nwindows");
    if (windows != NULL ? prepare_windows(&memory, windows + strlen("\nwindows"))
                        : prepare_block(&memory, size)) {
      if (!read_parts(input, &memory)) break;
      answer_call(backend, output, text, &memory);
    } else {
      skip(input, size, text);
      answer(output, "unsupported", too_little_memory, NULL);
    }
  }
  free(memory.allocation);
  memory.allocation = NULL;
  return feof(input) ? 0 : 1;
}

int tilecheck_serve(const tilecheck_backend* backend) {
  static char text[TEXT_BYTES];
  FILE* input = stdin;
  FILE* output = stdout;
  int output_number = -1;
#ifdef WATCH_POSIX
  /* The kernel's own reads and prints, from any thread, must miss the protocol's streams. */
  static char buffers[2][1 << 16];
  fflush(stdout);
  input = fdopen(dup(STDIN_FILENO), "rb");
  output_number = dup(STDOUT_FILENO);
  output = fdopen(output_number, "wb");
  if (input == NULL || output == NULL || freopen("/dev/null", "rb", stdin) == NULL) return 1;
  dup2(STDERR_FILENO, STDOUT_FILENO);
  setvbuf(input, buffers[0], _IOFBF, sizeof buffers[0]);
  setvbuf(output, buffers[1], _IOFBF, sizeof buffers[1]);
  setvbuf(stdout, NULL, _IONBF, 0); /* So that a print just before a crash is seen. */
#endif
  if (backend == NULL) {
    answer(output, "error", "tilecheck_open gave null", NULL);
    return 1;
  }
  if (backend->abi_version != TILECHECK_ABI_VERSION) {
    snprintf(text, TEXT_BYTES, "required ABI version %d, found %lu; rebuild it with this header",
             TILECHECK_ABI_VERSION, (unsigned long)backend->abi_version);
    answer(output, "error", text, NULL);
    return 1;
  }
  write_hello(backend, watch_start(output_number), text);
  answer(output, "hello", text, NULL);
  return answer_calls(backend, input, output, text);
}
